from packrat_tasks.cli import main

raise SystemExit(main())
