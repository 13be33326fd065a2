from packrat_tasks import atlas_tasks

task_atlas = atlas_tasks()
