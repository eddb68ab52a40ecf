"""The services that this instance's function may use."""

from dataclasses import dataclass

from .. import protocol
from ..specialization import Specialization
from .connections import Connections


@dataclass
class Service:
    connections: Connections
    credentials: list[tuple[str, str]]


state: Service | None = None
router: Service | None = None
timeout_seconds: float = 60


def use(specialization: Specialization) -> None:
    global state, router, timeout_seconds
    state = router = None
    timeout_seconds = specialization.timeout_seconds
    if grant := specialization.state_grant:
        credentials = [
            ("authorization", f"Bearer {grant['token']}"),
            (protocol.STATE_NAMESPACE_HEADER, grant["namespace"]),
            (protocol.STATE_KEYSPACE_HEADER, grant["keyspace"]),
        ]
        state = Service(Connections(grant["url"]), credentials)
    if grant := specialization.invoke_grant:
        router = Service(Connections(grant["url"]), [(protocol.FUNCTION_TOKEN_HEADER, grant["token"])])
