"""Writes profiles as TAU does, with planted values. Times are in microseconds."""
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = ".TAU application"


@dataclass
class Row:
    name: str
    calls: int
    subrs: int
    excl: float
    incl: float
    group: str = "TAU_USER"


@dataclass
class Call:
    """`own` is the exclusive time of all its calls together."""
    name: str
    own: float
    children: list = field(default_factory=list)
    calls: int = 1

    @property
    def total(self):
        return self.own + sum(child.total for child in self.children)

    def walk(self, above=()):
        """(path, call) for it and all below it."""
        path = (*above, self.name)
        yield path, self
        for child in self.children:
            yield from child.walk(path)


def rows_of(tree, depth=0):
    """What TAU measures of a call tree, with TAU_CALLPATH_DEPTH at `depth`, or with no paths."""
    rows, open_rows = {}, []

    def visit(call, path):
        group = "MPI" if call.name.startswith("MPI") else "TAU_USER"
        keys = [(call.name, group)]
        if depth and len(path) > 1:
            keys.append((" => ".join(path[-depth:]), "TAU_CALLPATH|" + group))
        for name, groups in keys:
            row = rows.setdefault(name, Row(name, 0, 0, 0, 0, groups))
            row.calls += call.calls
            row.subrs += sum(child.calls for child in call.children)
            row.excl += call.own
            row.incl += 0 if name in open_rows else call.total
        open_rows.extend(name for name, _ in keys)
        for child in call.children:
            visit(child, (*path, child.name))
        del open_rows[-len(keys):]

    visit(tree, (tree.name,))
    return list(rows.values())


def sample_tree(rank=0):
    halo = Call("halo", 70, [Call("MPI_Sendrecv()  ", 3000 - 1000 * rank, calls=5)], calls=5)
    reduce = Call("MPI_Allreduce()  ", 200, [Call("MPI Collective Sync  ", 100, calls=5)], calls=5)
    step = Call("step", 30, [Call("compute", 4000 + 1000 * rank, calls=5), halo, reduce], calls=5)
    return Call(ROOT, 600, [Call("MPI_Init()  ", 1500), step, Call("MPI_Finalize()  ", 500)])


def sample_events(rank=0, size=2):
    to_next = f"Message size sent to node {(rank + 1) % size}"
    return {"Message size sent to all nodes": [1024] * 5, to_next: [1024] * 5,
            f"{to_next} : step => halo => MPI_Sendrecv()  ": [1024] * 5,
            "Message size received from all nodes": [1024] * 5,
            "Message size for all-reduce": [8] * 5, "residual": [1, 2, 4, 9]}


def _numbers(*values):
    return " ".join("%.16G" % value for value in values)


def _statistics(values):
    return _numbers(len(values), max(values), min(values), sum(values) / len(values),
                    sum(value * value for value in values))


def _xml_text(text):
    return f"<![CDATA[{text}]]>" if "<" in text and "\n" not in text else \
        escape(text, {'"': "&quot;", "\n": "&#xa;"})


def _metadata(metadata, gap=""):
    return f"<metadata>{gap}" + "".join(
        f"<attribute>{gap}<name>{_xml_text(key)}</name>{gap}<value>{_xml_text(str(value))}</value>"
        f"{gap}</attribute>{gap}" for key, value in metadata.items()) + "</metadata>"


def as_text(rows, events=None, metadata=None, metric="TIME"):
    lines = [f"{len(rows)} templated_functions_MULTI_{metric}",
             "# Name Calls Subrs Excl Incl ProfileCalls # "
             + _metadata({"Metric Name": metric, **(metadata or {"Hostname": "node0"})})]
    lines += [f'"{row.name}" {row.calls} {row.subrs} {_numbers(row.excl, row.incl)} 0 '
              f'GROUP="{row.group}" ' for row in rows]
    lines.append("0 aggregates")
    if events:
        lines += [f"{len(events)} userevents", "# eventname numevents max min mean sumsqr"]
        lines += [f'"{name}" {_statistics(values)}' for name, values in events.items()]
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


def as_xml(threads, metrics=None, owner="*"):
    """`threads` maps (node, context, thread) to (rows, events). `metrics` maps each name to a
    factor for the rows' times."""
    metrics = metrics or {"TIME": 1}
    timers = {row.name: row.group for rows, _ in threads.values() for row in rows}
    events = list({name: 0 for _, named in threads.values() for name in named})
    out = f'<profile_xml>\n\n<definitions thread="{owner}">\n'
    out += "".join(f'<metric id="{number}"><name>{name}</name>\n<units>unknown</units>\n</metric>\n'
                   for number, name in enumerate(metrics))
    out += "".join(f'<event id="{number}"><name>{_xml_text(name)}</name><group>{group}</group>'
                   "</event>\n" for number, (name, group) in enumerate(timers.items()))
    out += "".join(f'<userevent id="{number}"><name>{_xml_text(name)}</name></userevent>\n'
                   for number, name in enumerate(events))
    out += "\n</definitions>\n</profile_xml>\n"
    for (node, context, thread), (rows, named) in threads.items():
        key = f"{node}.{context}.{thread}.77"
        out += (f'<profile_xml>\n\n<thread id="{key}" node="{node}" context="{context}" '
                f'thread="{thread}">\n' + _metadata({"Hostname": f"node{node}"}, "\n")
                + f'\n</thread>\n\n<profile thread="{key}">\n<timestamp>1</timestamp>\n'
                f'<interval_data metrics="{_numbers(*range(len(metrics)))} ">\n')
        for row in rows:
            amounts = (factor * x for factor in metrics.values() for x in (row.excl, row.incl))
            out += _numbers(list(timers).index(row.name), row.calls, row.subrs, *amounts) + " \n"
        out += "</interval_data>\n<atomic_data>\n"
        out += "".join(f"{events.index(name)} {_statistics(named[name])}\n" for name in named)
        out += "</atomic_data>\n</profile>\n\n</profile_xml>\n\0"
    return out.encode(errors="surrogateescape")


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return Path(folder)
