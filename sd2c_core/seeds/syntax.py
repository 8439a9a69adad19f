"""The seeds file that people type: `name: word, two words, wild*, -excluded`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import parse_setting
from sd2c_core.seeds.clusters import Cluster, Seeds, is_exclusion

_QUOTED = r'"(?:[^"]|"")*"'
_SEPARATORS = ",;，、；\t\n"
_SEED = re.compile(rf"\s*(?:(-?)({_QUOTED})\s*(?=[{_SEPARATORS}]|$)|([^{_SEPARATORS}]+))")
_PROTECTED = re.compile(rf"(?:^|(?<=[\s,;:-])){_QUOTED}")
_REMARK = re.compile(r"#\s*(note|strictness):\s*(.*)", re.IGNORECASE)
_CURLY = str.maketrans("“”„", '"""')


def parse_words(typed: str) -> tuple[str, ...]:
    seeds = (
        minus + protected[1:-1].replace('""', '"') if protected else plain
        for minus, protected, plain in _SEED.findall(typed.translate(_CURLY))
    )
    return tuple(seed.strip() for seed in seeds if seed.strip())


def format_words(words: Iterable[str]) -> str:
    return ", ".join(f"-{_protect(w[1:])}" if is_exclusion(w) else _protect(w) for w in words)


def parse_seeds(text: str, source: str = "the seeds") -> Seeds:
    clusters: list[Cluster] = []
    for number, line in enumerate(map(str.strip, text.translate(_CURLY).splitlines()), 1):
        if (remark := _REMARK.fullmatch(line)) and clusters:
            if remark[1].lower() == "note":
                clusters[-1] = replace(clusters[-1], note=remark[2])
            else:
                strictness = parse_setting("strictness", remark[2])
                clusters[-1] = replace(clusters[-1], strictness=strictness)
        elif line and not line.startswith("#"):
            clusters.append(_parse_cluster(line, f'Line {number} of {source} ("{line[:60]}")'))
    if not clusters:
        raise SD2CError(f"There is no cluster in {source}. Write one a line, as name: word, word")
    return Seeds(tuple(clusters))


def format_seeds(seeds: Seeds) -> str:
    lines = []
    for cluster in seeds.clusters:
        name = (
            _quote(cluster.name) if cluster.name[0] == "#" or '"' in cluster.name else cluster.name
        )
        line = f"{name}: {format_words(cluster.words)}"
        lines.append(line if cluster.words else f"# {line}(no seed words yet)")
        if cluster.words and cluster.note:
            lines.append("# note: " + " ".join(cluster.note.split()))
        if cluster.words and cluster.strictness is not None:
            lines.append(f"# strictness: {cluster.strictness:g}")
    return "".join(f"{line}\n" for line in lines)


def _parse_cluster(line: str, where: str) -> Cluster:
    bare = _PROTECTED.sub(lambda found: "_" * len(found[0]), line)
    colons = list(re.finditer(r":(?=\s|$)", bare)) or list(re.finditer("[:：]", bare))[:1]
    if not colons:
        raise SD2CError(f"{where} has no colon. Write it as name: word, word")
    name, words = line[: colons[-1].start()].strip(), line[colons[-1].end() :]
    if re.fullmatch(_QUOTED, name):
        name = name[1:-1].replace('""', '"')
    cluster = Cluster(name, parse_words(words))
    if not name.strip():
        raise SD2CError(f"{where} has no name before its colon.")
    if re.search(rf'(?:^|[{_SEPARATORS}])\s*-?"[^"]*$', bare[colons[-1].end() :]):
        raise SD2CError(f"{where} opens a quotation mark and does not close it.")
    if not cluster.wanted:
        raise SD2CError(f"{where} has no seed word. Give one or more after the colon.")
    return cluster


def _protect(word: str) -> str:
    return _quote(word) if re.search(f'[{_SEPARATORS}:"]', word) else word


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
