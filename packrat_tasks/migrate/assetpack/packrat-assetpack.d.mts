export default function withPackrat<Config>(
  config: Config,
  options?: { command?: string | string[]; output?: string; manifest?: string },
): Config;
