from themecrawl.web.state import ServerState as Desk
from themecrawl.web.state import State as OpenDesk
from themecrawl.web.state import server_state as open_desk

__all__ = ["Desk", "OpenDesk", "open_desk"]
