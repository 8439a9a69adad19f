"""Do slow work, such as training, in worker processes that outlive any page.

The app and the workers share only files in the workspace, so a reloaded page finds its job again.

- `requests.py` defines what can be asked for.
- `study_jobs.py` submits and finds one study's jobs, through the queue of folders in `queue.py`.
- `lanes.py` says which worker does which, and `waiting.py` in what order and behind what.
- `worker.py` is the process that takes them, and `tasks.py` carries each one out.
- `collection_map.py` holds both sides of the job that draws a map before any training.
- `umap_warmup.py` compiles UMAP ahead of its first use.
"""
