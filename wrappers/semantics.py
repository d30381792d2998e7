"""What each MPI function means. One that has no row here is timed and counted, no more.

A row names the leading parameters by their role, with _ for one that does not matter, and says
in C what to do with them. It serves every language, and the large-count form too. In the C:

    name            a parameter's value          *name           what it points to
    handles(name)   an array of handles          text(name)      a string
    node            where the call's bytes go    result          the call's error code
    routine         the function's name          FIRST_INDEX     0 in C, 1 in Fortran
    call            the call that is open        IS_TRACED       whether MPI is being traced

A parameter called status or statuses is replaced by our own where the program ignores it.
"""
from dataclasses import dataclass, replace
from typing import Dict, List, Optional

from .header import Function


@dataclass(frozen=True)
class Meaning:
    roles: str = ""
    first: str = ""  # before the clock starts
    before: str = ""  # inside the timed call
    inside: str = ""  # after MPI returns, still timed
    success: str = ""  # after the clock stops, if there was no error
    last: str = ""  # after that, whatever the result
    trace_before: str = ""  # after `before`, in wrappers that may trace
    trace: str = ""  # after `inside`, while tracing
    trace_if: str = "result == MPI_SUCCESS"
    always: bool = False  # even when the call is not measured
    hot: bool = False  # worth inlining the timing


TABLE: Dict[str, Meaning] = {}


def row(names: str, meaning: Meaning) -> None:
    TABLE.update((f"MPI_{name}", meaning) for name in names.split())


def hot(names: str, roles: str = "", success: str = "", trace: str = "") -> None:
    row(names, Meaning(roles, success=success, trace=trace, hot=True))


UNTRACKED = "request_untracked(*request)"
# Another thread may free the communicator while a call blocks.
LOOK_EARLY = "struct traced_comm on = traced_early(comm)"
HAS_MESSAGE = "traced_has_message(result)"

# The job
row("Init Init_thread", Meaning(first="job_will_start()", inside="job_started(result)",
                                always=True))
row("Finalize", Meaning(before="job_will_end()", always=True))
row("Abort", Meaning("_ code", before="job_will_abort(code)", always=True))
row("Session_init", Meaning("_ _ session", success="session_started(*session)"))
row("Session_finalize", Meaning("session", before="session_will_end(handles(session))"))
row("Pcontrol", Meaning("level", first="if (level > 0) process_pause(false)",
                        last="if (level == 0) process_pause(true)"))
hot("Comm_rank Comm_size Wtime Iprobe Probe Get_count")

# Point to point
SEND = "count_send(node, count, type, dest, tag, comm)"
RECEIVE = "count_receive(node, status)"
WILL_RECEIVE = "request_receives(node, source, *request)"
TRACE_RECEIVE = "traced_receive(call, on, status)"
MATCHED = "struct traced_match match = IS_TRACED && handles(message).values ? " \
          "traced_claim(*message) : (struct traced_match){0}"


def trace_send(request: str) -> str:
    return ("traced_send(call, dest == MPI_PROC_NULL ? 0 : bytes_of(count, type), dest, tag, "
            f"ON(comm), {request})")


def trace_post(request: str) -> str:
    return f"traced_post(call, source, tag, comm, {request}(*request))"


def blocking_send(names: str, roles: str, receives: bool = False) -> None:
    row(names, Meaning(
        roles, hot=True,
        trace_before=f"{LOOK_EARLY}; if (on.record) traced_reserve(&on, early.flow, dest, tag)",
        before="struct outgoing early = send_begin(call, count, type, dest, tag, comm)",
        success=f"send_end(node, early, count, type, dest, tag, comm); {RECEIVE * receives}",
        trace="traced_send(call, early.flow ? early.bytes : dest == MPI_PROC_NULL ? 0 : "
              f"bytes_of(count, type), dest, tag, on, BLOCKS); {TRACE_RECEIVE * receives}",
        trace_if=HAS_MESSAGE))


def exchange(name: str, roles: str, room: str) -> None:
    hot(name, roles, f"{SEND}; request_exchanges(node, {room}, source, *request)",
        f"{trace_send('BLOCKS')}; if (source != MPI_PROC_NULL) "
        f"traced_exchange(call, bytes_of({room}), source, wanted_tag, comm, *request)")


blocking_send("Send Bsend Ssend Rsend", "_ count type dest tag comm")
hot("Isend Ibsend Issend Irsend", "_ count type dest tag comm request", f"{SEND}; {UNTRACKED}",
    trace_send("STARTS(*request)"))
row("Recv", Meaning("_ _ _ _ _ comm status", success=RECEIVE, hot=True, trace_before=LOOK_EARLY,
                    trace=TRACE_RECEIVE, trace_if=HAS_MESSAGE))
hot("Irecv", "_ _ _ source tag comm request", WILL_RECEIVE, trace_post("STARTS"))
blocking_send("Sendrecv", "_ count type dest tag _ _ _ _ _ comm status", receives=True)
blocking_send("Sendrecv_replace", "_ count type dest tag _ _ comm status", receives=True)
exchange("Isendrecv", "_ count type dest tag _ room room_type source wanted_tag comm request",
         "room, room_type")
exchange("Isendrecv_replace", "_ count type dest tag source wanted_tag comm request", "count, type")

# Matched probes
row("Mprobe", Meaning("_ _ comm message status", trace_before=LOOK_EARLY,
                      trace="traced_probe(call, on, *message, status)"))
hot("Improbe", "_ _ comm flag message status",
    trace="if (*flag) traced_probe(call, ON(comm), *message, status)")
row("Mrecv", Meaning("_ _ _ message status", success=RECEIVE, hot=True, trace_before=MATCHED,
                     trace="traced_matched(call, &match, BLOCKS)", trace_if=HAS_MESSAGE))
row("Imrecv", Meaning("_ _ _ message request", hot=True, trace_before=MATCHED,
                      success="request_receives(node, MPI_ANY_SOURCE, *request)",
                      trace="traced_matched(call, &match, STARTS(*request))"))

# Persistent and partitioned
row("Send_init Bsend_init Ssend_init Rsend_init", Meaning(
    "_ count type dest tag comm request", trace=trace_send("PREPARES(*request)"),
    success="persistent_send(count, type, dest, tag, comm, *request)"))
row("Recv_init", Meaning("_ _ _ source tag comm request", trace=trace_post("PREPARES"),
                         success="persistent_receive(source, *request)"))
row("Psend_init", Meaning(
    "_ parts count type dest tag comm _ request",
    trace="traced_partitioned(true, bytes_of(parts * count, type), dest, tag, comm, *request)",
    success="persistent_send(parts * count, type, dest, tag, comm, *request)"))
row("Precv_init", Meaning(
    "_ parts count type source tag comm _ request",
    trace="traced_partitioned(false, bytes_of(parts * count, type), source, tag, comm, *request)",
    success="persistent_volume(volume_one_sided(source, 0, type, parts * count, type), *request)"))
hot("Start", "requests", "requests_started(node, 1, handles(requests))",
    "traced_start(call, 1, handles(requests))")
hot("Startall", "count requests", "requests_started(node, count, handles(requests))",
    "traced_start(call, count, handles(requests))")
row("Cancel", Meaning("request", trace_before="if (IS_TRACED) traced_cancel(handles(request))"))
row("Request_free", Meaning("request", before="request_will_be_freed(handles(request))",
                            trace_before="if (IS_TRACED) traced_free(call, handles(request))"))
row("Request_get_status", Meaning("request flag status",
                                  success="if (*flag) request_seen_complete(request, status)",
                                  trace="if (*flag) traced_seen_complete(call, request, status)"))
row("Grequest_start", Meaning("_ _ _ _ request", success=UNTRACKED))


def completes(name: str, roles: str, completed: str, indices: str = "NULL") -> None:
    count = "count" if "count" in roles.split() else "1"
    which = f"{completed}, {indices}, FIRST_INDEX, {roles.split()[-1]}"
    row(name, Meaning(
        roles, hot=True,
        before=f"struct completion completion; "
               f"completion_begin(&completion, IS_TRACED, {count}, handles(requests))",
        last=f"COMPLETION_END(&completion, result, {which})",
        trace_before="uint64_t made = IS_TRACED ? traced_operations() : 0",
        trace=f"traced_completions(call, &completion, made, "
              f"&(struct completed){{{which}, result && completion_failed_in_status(result)}})",
        trace_if=f"({HAS_MESSAGE} || completion_failed_in_status(result)) && ({completed}) > 0"))


# Completion: how many requests completed, and which
completes("Wait", "requests status", "1")
completes("Test", "requests flag status", "UNLIKELY(*flag)")
completes("Waitall", "count requests statuses", "count")
completes("Testall", "count requests flag statuses", "(*flag || result) ? count : 0")
completes("Waitany", "count requests which status", "*which != MPI_UNDEFINED", "which")
completes("Testany", "count requests which flag status",
          "UNLIKELY(*flag) && *which != MPI_UNDEFINED", "which")
completes("Waitsome Testsome", "count requests done which statuses", "*done", "which")


SHAPES = {"barrier": "BARRIER", "broadcast": "ONE_TO_ALL", "scatter": "ONE_TO_ALL",
          "reduce": "ALL_TO_ONE", "gather": "ALL_TO_ONE", "scan": "SCAN", "exclusive_scan": "SCAN",
          "neighbour_allgather": "NEIGHBOURS", "neighbour_alltoall": "NEIGHBOURS",
          "derive": "NEW_COMMUNICATOR"}
NOTHING = "(struct volume){0}"


def trace_collective(rule: str, roles: str, on: str, volume: str, request: str) -> str:
    root = "root" if "root" in roles.split() else "0"
    return (f"traced_collective(call, SHAPE_{SHAPES.get(rule, 'ALL_TO_ALL')}, {on}, {root}, "
            f"{volume}, {request})")


def collective(name: str, rule: str, roles: str) -> None:
    """The blocking, non-blocking and persistent forms. `collective` gathers the roles."""
    volume = f"volume_{'allreduce' if rule == 'scan' else rule}(collective)"
    row(name, Meaning(
        roles, hot=True, trace_before=LOOK_EARLY,
        before=f"bool early = must_look_early(comm); "
               f"struct volume volume = early ? {volume} : {NOTHING}",
        trace=f"if (!early) volume = {volume}; early = true; "
              + trace_collective(rule, roles, "on", "volume", "BLOCKS"),
        success=f"count_volume(node, early ? volume : {volume})"))
    row(f"I{name.lower()}", Meaning(
        f"{roles} request", success=f"count_volume(node, {volume}); {UNTRACKED}",
        trace=trace_collective(rule, roles, "ON(comm)", volume, "STARTS(*request)")))
    row(f"{name}_init", Meaning(
        f"{roles} _ request", success=f"persistent_volume({volume}, *request)",
        trace=trace_collective(rule, roles, "ON(comm)", volume, "PREPARES(*request)")))


# Collectives. The role in_place is the buffer for which MPI_IN_PLACE may stand.
EQUAL = "in_place sendcount sendtype _ recvcount recvtype"
GATHER_V = "in_place sendcount sendtype _ recvcounts _ recvtype"
ALL_V = "in_place sendcounts _ sendtype _ recvcounts _ recvtype"
ALL_W = "in_place sendcounts _ sendtypes _ recvcounts _ recvtypes"
REDUCTION = "_ _ sendcount sendtype _"
collective("Bcast", "broadcast", "_ sendcount sendtype root comm")
collective("Reduce", "reduce", f"{REDUCTION} root comm")
collective("Allreduce", "allreduce", f"{REDUCTION} comm")
collective("Scan", "scan", f"{REDUCTION} comm")
collective("Exscan", "exclusive_scan", f"{REDUCTION} comm")
collective("Reduce_scatter", "reduce_scatter", "_ _ recvcounts recvtype _ comm")
collective("Reduce_scatter_block", "reduce_scatter", "_ _ recvcount recvtype _ comm")
collective("Gather", "gather", f"{EQUAL} root comm")
collective("Gatherv", "gather", f"{GATHER_V} root comm")
collective("Scatter", "scatter", "_ sendcount sendtype in_place recvcount recvtype root comm")
collective("Scatterv", "scatter", "_ sendcounts _ sendtype in_place recvcount recvtype root comm")
collective("Allgather", "allgather", f"{EQUAL} comm")
collective("Allgatherv", "allgather", f"{GATHER_V} comm")
collective("Alltoall", "alltoall", f"{EQUAL} comm")
collective("Alltoallv", "alltoall", f"{ALL_V} comm")
collective("Alltoallw", "alltoall", f"{ALL_W} comm")
collective("Neighbor_allgather", "neighbour_allgather", f"{EQUAL} comm")
collective("Neighbor_allgatherv", "neighbour_allgather", f"{GATHER_V} comm")
collective("Neighbor_alltoall", "neighbour_alltoall", f"{EQUAL} comm")
collective("Neighbor_alltoallv", "neighbour_alltoall", f"{ALL_V} comm")
collective("Neighbor_alltoallw", "neighbour_alltoall", f"{ALL_W} comm")
row("Barrier", Meaning("comm", hot=True, trace_before=LOOK_EARLY,
                       trace=trace_collective("barrier", "", "on", NOTHING, "BLOCKS")))
for name, roles, form in [("Ibarrier", "comm request", "STARTS"),
                          ("Barrier_init", "comm _ request", "PREPARES")]:
    row(name, Meaning(roles, success=UNTRACKED, trace=trace_collective(
        "barrier", "", "ON(comm)", NOTHING, f"{form}(*request)")))


def one_sided(name: str, roles: str, sent: str, received: str, with_request: bool = True) -> None:
    volume = f"volume_one_sided(target, {sent}, {received})"
    count, trace = f"count_volume(node, {volume})", f"traced_one_sided(call, win, target, {volume}"
    hot(name, f"{roles} win", count, f"{trace}, BLOCKS)")
    if with_request:
        row(f"R{name.lower()}", Meaning(f"{roles} win request", success=f"{count}; {UNTRACKED}",
                                        trace=f"{trace}, STARTS(*request))"))


# One-sided: the count and type that are sent, and those that are received
one_sided("Put", "_ count type target _ _ _", "count, type", "0, type")
one_sided("Get", "_ count type target _ _ _", "0, type", "count, type")
one_sided("Accumulate", "_ count type target _ _ _ _", "count, type", "0, type")
one_sided("Get_accumulate", "_ count type _ result_count result_type target _ _ _ op",
          "op == MPI_NO_OP ? 0 : count, type", "result_count, result_type")
one_sided("Fetch_and_op", "_ _ type target _ op", "op != MPI_NO_OP, type", "1, type", False)
one_sided("Compare_and_swap", "_ _ _ type target _", "2, type", "1, type", False)
row("Win_free", Meaning(trace_before="if (IS_TRACED) traced_window_freed()"))

# Communicators, by the number of parameters before the new one
for names, skipped in [("Comm_dup", 0), ("Comm_dup_with_info Comm_create Cart_sub", 1),
                       ("Intercomm_merge", 1), ("Comm_split", 2), ("Comm_split_type", 3),
                       ("Cart_create Graph_create", 4), ("Dist_graph_create", 7),
                       ("Dist_graph_create_adjacent", 8)]:
    row(names, Meaning(f"parent {'_ ' * skipped} comm",
                       success="communicator_derived(routine, parent, *comm)",
                       trace=trace_collective("derive", "", "ON(parent)", NOTHING, "BLOCKS")))
ASSEMBLED = "communicator_assembled(routine, *comm)"
for names, skipped in [("Comm_join", 1), ("Comm_create_group", 3), ("Intercomm_create", 5),
                       ("Comm_create_from_group Comm_accept Comm_connect", 4),
                       ("Intercomm_create_from_groups", 7)]:
    row(names, Meaning(f"{'_ ' * skipped} comm", success=ASSEMBLED))
COPIED = "request_copies_communicator(routine, parent, *comm, *request)"
row("Comm_idup", Meaning("parent comm request", success=COPIED))
row("Comm_idup_with_info", Meaning("parent _ comm request", success=COPIED))
row("Comm_set_name", Meaning("comm", success="communicator_named(comm)"))
for name, roles, count in [("Comm_spawn", "", "1"), ("Comm_spawn_multiple", "count", "count")]:
    row(name, Meaning(
        f"{roles} _ _ _ infos root parent comm", success=ASSEMBLED, last="spawn_end(&spawn)",
        before=f"struct spawn spawn = spawn_begin({count}, handles(infos), root, parent)"))

# MPI-IO
ON_FILE = Meaning("file", before="struct file_call io = file_begin(call, file)",
                  last="file_end(&io)", trace_if="true",
                  trace="traced_file(call, &io, FILE_OTHER, MPI_FILE_NULL, -1, 0, BLOCKS)")
BY_NAME = replace(ON_FILE, before="struct file_call io = file_begin_by_name(call, text(name))")
row("File_open", replace(BY_NAME, roles="_ name _ _ file",
                         success="file_opened(*file, text(name))",
                         trace=f"if (!result) traced_file_seek(*file, -1, 1); {ON_FILE.trace}"))
row("File_set_view", replace(
    ON_FILE, roles="file _ type",
    trace=f"if (!result) traced_file_seek(file, 0, bytes_of(1, type)); {ON_FILE.trace}"))
row("File_seek", replace(
    ON_FILE, roles="file offset whence",
    trace="if (!result) traced_file_seek(file, whence == MPI_SEEK_SET ? offset : -1, 0); "
          + ON_FILE.trace))
row("File_delete", replace(BY_NAME, roles="name"))
row("File_close", replace(
    ON_FILE, success="file_closed(closing)",
    before="MPI_File closing = file ? *file : MPI_FILE_NULL; "
           "struct file_call io = file_begin(call, closing)"))


def file_transfer(name: str, roles: str, verb: str, offset: str, moved: str, success: str) -> None:
    request = "result ? BLOCKS : STARTS(*request)" if "request" in roles else "BLOCKS"
    row(name, replace(
        ON_FILE, roles=roles, success=success,
        trace=f"uint64_t bytes = result ? 0 : {moved}; "
              f"traced_file(call, &io, FILE_{verb.upper()}, file, {offset}, bytes, {request})"))


POINTER = "result ? -1 : traced_file_pointer(file, bytes)"
for verb, kind in [("read", "PENDING_READ"), ("write", "PENDING_WRITE")]:
    row(f"File_{verb}_all_begin", replace(
        ON_FILE, roles="file _ count type",
        trace=f"if (!result) traced_file_pointer(file, bytes_of(count, type)); {ON_FILE.trace}"))
    for form, offset in [("", POINTER), ("_all", POINTER), ("_at", "offset"), ("_at_all", "offset"),
                         ("_shared", "-1"), ("_ordered", "-1")]:
        data = f"file {'offset' if '_at' in form else ''} _ count type"
        file_transfer(f"File_{verb}{form}", f"{data} status", verb, offset,
                      "count > 0 ? status_bytes(status, false) : 0",
                      f"file_moved(&io, {kind}, count > 0 ? UINT64_MAX : 0, status)")
        file_transfer(f"File_i{verb}{form}", f"{data} request", verb, offset,
                      "bytes_of(count, type)",
                      f"file_will_move(&io, {kind}, bytes_of(count, type), *request)")
        file_transfer(f"File_{verb}{form}_end", "file _ status", verb, "-1",
                      "status_bytes(status, false)", f"file_moved(&io, {kind}, UINT64_MAX, status)")


def meaning_of(function: Function) -> Meaning:
    name = function.name[:-2] if function.name.endswith("_c") else function.name
    found: Optional[Meaning] = TABLE.get(name)
    bases: List[str] = [parameter.base for parameter in function.parameters]
    if not found and function.result == "int" and bases[:1] == ["MPI_File"] \
            and not name.endswith(("_c2f", "_toint")):
        return ON_FILE
    return found or Meaning()
