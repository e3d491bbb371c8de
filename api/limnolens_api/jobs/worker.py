"""A worker process, and the supervisor that keeps one running beside a server."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from limnolens_api.jobs.runner import revive_jobs
from limnolens_api.logs import start_logging
from limnolens_api.processes import SPAWN, become_child
from limnolens_api.runtime import Runtime
from limnolens_api.settings import Settings
from limnolens_api.store.folders import sweep

_log = logging.getLogger(__name__)


def work(settings: Settings) -> None:
    """Runs jobs, one at a time, until the process is told to stop."""
    start_logging()
    runtime = Runtime(settings)
    threading.Thread(target=_keep_house, args=(runtime,), daemon=True).start()
    _log.info("worker started", extra={"fields": {"pid": os.getpid()}})
    runtime.queue.huey.create_consumer(workers=1, periodic=False, max_delay=0.5).run()


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        worker = _start(settings)
        while not stopping.wait(1):
            if not worker.is_alive():
                _log.warning("the worker ended with status %s; starting another", worker.exitcode)
                worker = _start(settings)
        worker.kill()
        worker.join()

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _start(settings: Settings) -> BaseProcess:
    worker = SPAWN.Process(target=_work_as_child, args=(settings,))
    worker.start()
    return worker


def _work_as_child(settings: Settings) -> None:
    become_child()
    if hasattr(os, "nice"):
        os.nice(3)  # Somebody on a boat is waiting for an upload; nobody is for a job.
    work(settings)


def _keep_house(runtime: Runtime) -> None:
    while True:
        try:
            revive_jobs(runtime)
            sweep(runtime.database, runtime.files)
        except Exception as error:
            _log.warning("housekeeping failed, and will be tried again: %s", error)
        time.sleep(runtime.settings.job_stale_s / 3)
