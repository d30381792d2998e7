"""What each MPI function means. One that has no row here is timed and counted, no more.

A row names the leading parameters by their role, with _ for one that does not matter, and says
in C what to do with them. It serves every language, and the large-count form too. In the C:

    name            a parameter's value          *name           what it points to
    handles(name)   an array of handles          text(name)      a string
    node            where the call's bytes go    result          the call's error code
    routine         the function's name          FIRST_INDEX     0 in C, 1 in Fortran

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
    always: bool = False  # even when the call is not measured
    hot: bool = False  # worth inlining the timing


TABLE: Dict[str, Meaning] = {}


def row(names: str, meaning: Meaning) -> None:
    TABLE.update((f"MPI_{name}", meaning) for name in names.split())


def hot(names: str, roles: str = "", success: str = "") -> None:
    row(names, Meaning(roles, success=success, hot=True))


UNTRACKED = "request_untracked(*request)"

# The job
row("Init Init_thread", Meaning(first="job_will_start()", inside="job_started(result)",
                                always=True))
row("Finalize", Meaning(before="job_will_end()", always=True))
row("Abort", Meaning("_ code", before="job_will_abort(code)", always=True))
row("Session_init", Meaning("_ _ session", success="session_started(*session)"))
row("Session_finalize", Meaning("session", before="session_will_end(handles(session))"))
row("Pcontrol", Meaning("level", first="if (level > 0) process_pause(false)",
                        last="if (level == 0) process_pause(true)"))
hot("Comm_rank Comm_size Wtime Iprobe Improbe Probe Barrier Get_count")

# Point to point
SEND = "count_send(node, count, type, dest, tag, comm)"
RECEIVE = "count_receive(node, status)"
WILL_RECEIVE = "request_receives(node, source, *request)"


def blocking_send(names: str, roles: str, also: str = "") -> None:
    row(names, Meaning(
        roles, hot=True,
        before="struct outgoing early = send_begin(call, count, type, dest, tag, comm)",
        success=f"send_end(node, early, count, type, dest, tag, comm); {also}"))


blocking_send("Send Bsend Ssend Rsend", "_ count type dest tag comm")
hot("Isend Ibsend Issend Irsend", "_ count type dest tag comm request", f"{SEND}; {UNTRACKED}")
hot("Recv", "_ _ _ _ _ _ status", RECEIVE)
hot("Mrecv", "_ _ _ _ status", RECEIVE)
hot("Irecv", "_ _ _ source _ _ request", WILL_RECEIVE)
hot("Imrecv", "_ _ _ _ request", "request_receives(node, MPI_ANY_SOURCE, *request)")
blocking_send("Sendrecv", "_ count type dest tag _ _ _ _ _ comm status", RECEIVE)
blocking_send("Sendrecv_replace", "_ count type dest tag _ _ comm status", RECEIVE)
hot("Isendrecv", "_ count type dest tag _ room room_type source _ comm request",
    f"{SEND}; request_exchanges(node, room, room_type, source, *request)")
hot("Isendrecv_replace", "_ count type dest tag source _ comm request",
    f"{SEND}; request_exchanges(node, count, type, source, *request)")

# Persistent and partitioned
row("Send_init Bsend_init Ssend_init Rsend_init", Meaning(
    "_ count type dest tag comm request",
    success="persistent_send(count, type, dest, tag, comm, *request)"))
row("Recv_init", Meaning("_ _ _ source _ _ request",
                         success="persistent_receive(source, *request)"))
row("Psend_init", Meaning(
    "_ parts count type dest tag comm _ request",
    success="persistent_send(parts * count, type, dest, tag, comm, *request)"))
row("Precv_init", Meaning(
    "_ parts count type source _ _ _ request",
    success="persistent_volume(volume_one_sided(source, 0, type, parts * count, type), *request)"))
hot("Start", "requests", "requests_started(node, 1, handles(requests))")
hot("Startall", "count requests", "requests_started(node, count, handles(requests))")
row("Request_free", Meaning("request", before="request_will_be_freed(handles(request))"))
row("Request_get_status", Meaning("request flag status",
                                  success="if (*flag) request_seen_complete(request, status)"))
row("Grequest_start", Meaning("_ _ _ _ request", success=UNTRACKED))


def completes(name: str, roles: str, completed: str, indices: str = "NULL") -> None:
    count = "count" if "count" in roles.split() else "1"
    row(name, Meaning(
        roles, hot=True,
        before=f"struct completion completion; "
               f"completion_begin(&completion, {count}, handles(requests))",
        last=f"COMPLETION_END(&completion, result, {completed}, {indices}, FIRST_INDEX, "
             f"{roles.split()[-1]})"))


# Completion: how many requests completed, and which
completes("Wait", "requests status", "1")
completes("Test", "requests flag status", "UNLIKELY(*flag)")
completes("Waitall", "count requests statuses", "count")
completes("Testall", "count requests flag statuses", "(*flag || result) ? count : 0")
completes("Waitany", "count requests which status", "*which != MPI_UNDEFINED", "which")
completes("Testany", "count requests which flag status",
          "UNLIKELY(*flag) && *which != MPI_UNDEFINED", "which")
completes("Waitsome Testsome", "count requests done which statuses", "*done", "which")


def collective(name: str, rule: str, roles: str) -> None:
    """The blocking, non-blocking and persistent forms. `collective` gathers the roles."""
    volume = f"volume_{rule}(collective)"
    row(name, Meaning(
        roles, hot=True,
        before=f"bool early = must_look_early(comm); "
               f"struct volume volume = early ? {volume} : (struct volume){{0}}",
        success=f"count_volume(node, early ? volume : {volume})"))
    row(f"I{name.lower()}", Meaning(f"{roles} request",
                                    success=f"count_volume(node, {volume}); {UNTRACKED}"))
    row(f"{name}_init", Meaning(f"{roles} _ request",
                                success=f"persistent_volume({volume}, *request)"))


# Collectives. The role in_place is the buffer for which MPI_IN_PLACE may stand.
EQUAL = "in_place sendcount sendtype _ recvcount recvtype"
GATHER_V = "in_place sendcount sendtype _ recvcounts _ recvtype"
ALL_V = "in_place sendcounts _ sendtype _ recvcounts _ recvtype"
ALL_W = "in_place sendcounts _ sendtypes _ recvcounts _ recvtypes"
REDUCTION = "_ _ sendcount sendtype _"
collective("Bcast", "broadcast", "_ sendcount sendtype root comm")
collective("Reduce", "reduce", f"{REDUCTION} root comm")
collective("Allreduce", "allreduce", f"{REDUCTION} comm")
collective("Scan", "allreduce", f"{REDUCTION} comm")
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
row("Ibarrier", Meaning("_ request", success=UNTRACKED))
row("Barrier_init", Meaning("_ _ request", success=UNTRACKED))


def one_sided(name: str, roles: str, sent: str, received: str, with_request: bool = True) -> None:
    count = f"count_volume(node, volume_one_sided(target, {sent}, {received}))"
    hot(name, roles, count)
    if with_request:
        row(f"R{name.lower()}", Meaning(f"{roles} request", success=f"{count}; {UNTRACKED}"))


# One-sided: the count and type that are sent, and those that are received
one_sided("Put", "_ count type target _ _ _ _", "count, type", "0, type")
one_sided("Get", "_ count type target _ _ _ _", "0, type", "count, type")
one_sided("Accumulate", "_ count type target _ _ _ _ _", "count, type", "0, type")
one_sided("Get_accumulate", "_ count type _ result_count result_type target _ _ _ op _",
          "op == MPI_NO_OP ? 0 : count, type", "result_count, result_type")
one_sided("Fetch_and_op", "_ _ type target _ op", "op != MPI_NO_OP, type", "1, type", False)
one_sided("Compare_and_swap", "_ _ _ type target", "2, type", "1, type", False)

# Communicators, by the number of parameters before the new one
for names, skipped in [("Comm_dup", 0), ("Comm_dup_with_info Comm_create Cart_sub", 1),
                       ("Intercomm_merge", 1), ("Comm_split", 2), ("Comm_split_type", 3),
                       ("Cart_create Graph_create", 4), ("Dist_graph_create", 7),
                       ("Dist_graph_create_adjacent", 8)]:
    row(names, Meaning(f"parent {'_ ' * skipped} comm",
                       success="communicator_derived(routine, parent, *comm)"))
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
                  last="file_end(&io)")
BY_NAME = replace(ON_FILE, before="struct file_call io = file_begin_by_name(call, text(name))")
row("File_open", replace(BY_NAME, roles="_ name _ _ file",
                         success="file_opened(*file, text(name))"))
row("File_delete", replace(BY_NAME, roles="name"))
row("File_close", replace(
    ON_FILE, success="file_closed(closing)",
    before="MPI_File closing = file ? *file : MPI_FILE_NULL; "
           "struct file_call io = file_begin(call, closing)"))
for verb, kind in [("read", "PENDING_READ"), ("write", "PENDING_WRITE")]:
    for form in ["", "_all", "_at", "_at_all", "_shared", "_ordered"]:
        data = f"file {'_' if '_at' in form else ''} _ count type"
        row(f"File_{verb}{form}", replace(
            ON_FILE, roles=f"{data} status",
            success=f"file_moved(&io, {kind}, count > 0 ? UINT64_MAX : 0, status)"))
        row(f"File_i{verb}{form}", replace(
            ON_FILE, roles=f"{data} request",
            success=f"file_will_move(&io, {kind}, bytes_of(count, type), *request)"))
        row(f"File_{verb}{form}_end", replace(
            ON_FILE, roles="file _ status", success=f"file_moved(&io, {kind}, UINT64_MAX, status)"))


def meaning_of(function: Function) -> Meaning:
    name = function.name[:-2] if function.name.endswith("_c") else function.name
    found: Optional[Meaning] = TABLE.get(name)
    bases: List[str] = [parameter.base for parameter in function.parameters]
    if not found and function.result == "int" and bases[:1] == ["MPI_File"] \
            and not name.endswith(("_c2f", "_toint")):
        return ON_FILE
    return found or Meaning()
