"""`Studio`, the one way in for scripts, the command line and the window. Each file holds its methods for one job.

Torch takes seconds to import, so each method imports what it needs: work without a model starts at once.
"""

from studio.api.benchmarks import BenchmarkMethods
from studio.api.issuing import IssuingMethods
from studio.api.models import ModelMethods
from studio.api.reports import ReportMethods
from studio.api.tracing import TracingMethods
from studio.api.training import TrainingMethods
from studio.api.workspace import WorkspaceMethods


class Studio(
    WorkspaceMethods, ModelMethods, IssuingMethods, TracingMethods, ReportMethods, TrainingMethods, BenchmarkMethods
):
    """A workspace and the models that work on it. Several threads may use one at once.

    with Studio.open("workspace") as studio:
        studio.add_user("alice")
        studio.synthesize("speech.wav", user="alice").save("alice.wav")
        print(studio.verify("alice.wav").users)
    """
