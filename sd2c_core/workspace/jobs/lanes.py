"""Divide the jobs among *lanes*, each of which has a worker process of its own.

The lanes run side by side, so a job can wait only for one of its own lane. Nothing is interrupted
to make way, and so no work is lost or done twice. They are processes and not threads because UMAP
reports no progress at which it could pause, and torch's number of threads is set for a process.
"""

from typing import Literal

from sd2c_core.workspace.jobs import requests

Lane = Literal["training", "maps", "analyses"]
LANES: tuple[Lane, ...] = ("training", "maps", "analyses")


def get_lane(request: requests.JobRequest) -> Lane | None:
    """Return a request's lane, or None if a thread of the app does it at once."""
    match request:
        # Previews and trainings need an encoder's vectors, and the others here make runs, which
        # must be saved in the order in which they were asked for.
        case (
            requests.TrainRequest()
            | requests.EncodeRequest()
            | requests.WaveRequest()
            | requests.ApplyModelRequest()
        ):
            return "training"
        case requests.RunMapRequest() | requests.CollectionMapRequest():
            return "maps"
        case requests.ToneRequest() | requests.StabilityRequest() | requests.EvaluateRequest():
            return "analyses"
        case requests.ModelRequest():
            return None
