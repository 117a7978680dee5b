"""All that is particular to Dask: reaching a scheduler, sending a task and awaiting it."""

import logging
import os
import pickle
import signal
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from entcli.cluster.worker import Assignment, Outcome
from entcli.compute.progress import note
from entcli.compute.threads import count_cores
from entcli.errors import EntcliError, UsageError
from entcli.version import __version__

LOCAL = "local"
_PATIENCE = 10
_GRACE = 0.5


class Cluster:
    """`threads` is for each task; by default it has those of its worker."""

    def __init__(self, client: Any, threads: int | None) -> None:
        self._client, self._threads = client, threads
        with _explain_dask_errors():
            if not client.nthreads():
                note("the scheduler has no workers yet; waiting for one")
                client.wait_for_workers(1)
            self.workers = len(client.nthreads())

    def submit(self, task: Assignment) -> Any:
        threads, version = self._threads, __version__

        # A local function travels as its code, so the scheduler needs no entcli, and a worker
        # that has none can say so.
        def entcli(pickled: bytes) -> bytes | str:
            from importlib import import_module, util

            from distributed import get_worker

            worker = get_worker()
            if not util.find_spec("entcli") or import_module("entcli").__version__ != version:
                return f"the worker {worker.address} lacks entcli {version}; install it for all"
            from entcli.cluster.worker import perform

            return perform(pickled, worker.address, threads or worker.state.nthreads)

        with _explain_dask_errors():
            return self._client.submit(entcli, pickle.dumps(task), pure=False)

    def await_outcome(self, future: Any) -> Outcome:
        with _explain_dask_errors():
            answer = future.result()
        if isinstance(answer, str):
            raise EntcliError(answer)
        return pickle.loads(answer)


@contextmanager
def connect(address: str, threads: int | None) -> Iterator[Cluster]:
    """For `local`, a worker process for each thread, all listening on loopback only."""
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs entcli's extra [cluster]; run `pip install distributed`"
        ) from None
    with ExitStack() as stack:
        stack.enter_context(_silence_dask())
        try:
            target = address
            if address == LOCAL:
                with _block_interrupts():
                    target = stack.enter_context(_start_local_cluster(threads))
                stack.callback(_stop_workers, target)
            client = distributed.Client(target, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EntcliError(
                f"cannot reach a Dask scheduler at {address} ({error}); "
                "give one such as tcp://host:8786, or `local`"
            ) from None
        yield Cluster(stack.enter_context(client), None if address == LOCAL else threads)


@contextmanager
def _silence_dask() -> Iterator[None]:
    """What Dask would log or warn of is either mended, or reaches the user as one of our errors."""
    names = [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    try:
        for logger in levels:
            logger.setLevel(logging.CRITICAL + 1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Processes that start meanwhile never hear Ctrl-C. This one hears it afterwards."""
    if os.name != "posix":
        yield
        return
    from multiprocessing import resource_tracker

    # Starting it would lift the block.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_local_cluster(threads: int | None) -> Any:
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=threads or count_cores(),
        threads_per_worker=1,
        host="127.0.0.1",
        # Without a dashboard there is still a web server, which by default faces the network.
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _stop_workers(cluster: Any) -> None:
    """Dask would wait seconds for tasks that nobody wants any more."""
    for worker in list(cluster.workers.values()):
        with suppress(OSError):
            cluster.sync(worker.close, timeout=_GRACE)


@contextmanager
def _explain_dask_errors() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except KilledWorker:
        raise EntcliError(
            "every worker that tried one of the tasks died; give the workers more memory"
        ) from None
    except (CancelledError, ClosedClientError, OSError) as error:
        raise EntcliError("the scheduler was lost; start it again, and run again") from error
