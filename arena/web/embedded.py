"""A game's replay as a piece of HTML that needs nothing else, for a notebook."""

import re
from base64 import b64encode
from functools import cache
from html import escape

from arena.records import GameRecord
from arena.results.replays import replay_from
from arena.store.competitions import Origin
from arena.web.links import DiskLinks
from arena.web.render import STATIC, Renderer

_LINKS = DiskLinks({}, ())
# Whatever a bot wrote has had its quotes escaped, so only the templates' own addresses match.
_ASSET = re.compile(rf'\b(href|src)="{_LINKS.static}([\w-]+\.(css|js|svg))"')
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
# In a frame of its own, a replay shares no ids, styles or keys with the notebook or another.
_FRAME = (
    '<iframe title="The replay of game {id}" sandbox="allow-scripts" srcdoc="{page}" '
    'style="width: 100%; height: 720px; border: 0" '
    "onload=\"window.addEventListener('message', (sent) => sent.source === this.contentWindow"
    " && (this.style.height = Math.max(Number(sent.data), this.offsetHeight) + 'px'))\"></iframe>"
)


def embedded_replay(record: GameRecord) -> str:
    game = replay_from([record], Origin(" v. ".join(record.bots), None, None))
    page = _renderer().render("embedded", game=game, yours=[])
    return _FRAME.format(id=record.id, page=escape(_ASSET.sub(_inlined, page)))


@cache
def _renderer() -> Renderer:
    return Renderer("Perudo Arena", _LINKS)


def _inlined(found: re.Match[str]) -> str:
    content = b64encode((STATIC / found[2]).read_bytes()).decode()
    return f'{found[1]}="data:{_TYPES[found[3]]};charset=utf-8;base64,{content}"'
