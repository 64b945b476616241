"""Runs partitioned work on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

from tagwright.errors import UsageError
from tagwright.partitions import LOCAL, Runner

CONNECT_SECONDS = 30
WORKER_WAIT_SECONDS = 60

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@contextmanager
def connect(address: str | None) -> Iterator[Runner]:
    """A runner on the scheduler at this address, or in this process if there is none."""
    if address is None:
        yield LOCAL
        return
    _require_private_link(address)
    try:
        import dask.config
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install distributed") from None
    library: Any = distributed  # much of it has no annotations
    # A task carries its photos, so it is large by design.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "4GB"}):
        try:
            client = library.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError, ValueError) as error:
            raise UsageError(f"cannot connect to the Dask scheduler at {address}: {error}") from error
        with client:
            _await_worker(client)
            yield _ClusterRunner(_Submitter(client), sum(client.nthreads().values()))


def _require_private_link(address: str) -> None:
    """Dask runs whatever it is sent, and the photos travel with it."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise UsageError(f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786")
    if parts.scheme != "tls" and not is_loopback(host):
        raise UsageError(
            f"a scheduler on another machine needs TLS: start it so, and use tls://{parts.netloc}"
        )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _await_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError:
        address = client.scheduler.address
        raise UsageError(f"the scheduler has no workers; start one with `dask worker {address}`") from None


@dataclass(frozen=True)
class _Task:
    future: Any

    def result(self) -> Any:
        """Dask moves a lost worker's tasks to the others; give up only once there is none."""
        while not self.future.done():
            try:
                self.future.exception(timeout=WORKER_WAIT_SECONDS)
            except TimeoutError:
                _await_worker(self.future.client)
        return self.future.result()


class _Submitter(Executor):
    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        # As a partial, so that Dask does not take a tuple among the arguments for a task of its own.
        return _Task(self._client.submit(partial(function, *args, **kwargs), pure=False))


class _ClusterRunner(Runner):
    def map(self, function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        try:
            yield from super().map(function, items)
        except KilledWorker as error:
            raise UsageError("one task killed several Dask workers; give each more memory") from error
        except (CancelledError, CommClosedError) as error:
            raise UsageError("lost the connection to the Dask scheduler") from error

    def __reduce__(self) -> tuple[Any, ...]:
        """Work nested in a task stays on its worker."""
        return Runner, ()
