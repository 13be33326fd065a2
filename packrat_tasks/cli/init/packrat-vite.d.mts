// The types of packrat-vite.mjs, written by `packrat init`.

import type { Plugin } from "vite";

export default function packrat(options?: {
  command?: string | string[];
  profile?: string | null;
  task?: string;
  inPublic?: boolean;
}): Plugin[];
