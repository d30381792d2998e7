"""A small hybrid Paraver trace, laid out as Extrae lays them out. Times are in nanoseconds.

Rank 1 posts a receive at 100, and waits for it from 200 to 450; rank 0 sends at 400. Rank 1 is the
root of a broadcast. Rank 0 has a second thread.
"""
from pathlib import Path

HEADER = "#Paraver (01/02/2030 at 12:00):1000_ns:2(2,1):1:2(2:1,1:2),2\n"
RECORDS = """\
c:1:1:2:1:2
c:1:2:1:1
1:1:1:1:1:0:400:1
2:1:1:1:1:0:40000001:1:42000050:0:60000019:3
1:3:1:2:1:0:50:2
1:3:1:2:1:50:100:1
2:3:1:2:1:50:40000001:1
1:3:1:2:1:100:120:11
2:3:1:2:1:100:50000001:4
1:2:1:1:2:100:300:1
2:2:1:1:2:100:60000018:1
1:3:1:2:1:120:200:1
2:3:1:2:1:120:50000001:0
1:3:1:2:1:200:450:8
2:3:1:2:1:200:50000001:5
1:2:1:1:2:300:350:5
2:2:1:1:2:300:60000005:1
2:2:1:1:2:350:60000005:0:60000018:0
1:1:1:1:1:400:430:4
2:1:1:1:1:400:50000001:1
3:1:1:1:1:400:430:3:1:2:1:120:450:4096:7
2:1:1:1:1:400:42000050:5000:70000001:3
1:1:1:1:1:430:600:1
2:1:1:1:1:430:50000001:0:42000050:70
1:3:1:2:1:450:650:1
2:3:1:2:1:450:50000001:0
2:1:1:1:1:500:60000019:0:42000050:30:1000:25
1:1:1:1:1:600:700:13
2:1:1:1:1:600:50000002:7:50100001:0:50100002:64:50100004:1
1:3:1:2:1:650:700:13
2:3:1:2:1:650:50000002:7:50100001:64:50100002:0:50100004:1:50100003:1
1:1:1:1:1:700:1000:1
2:1:1:1:1:700:50000002:0:2000:1
1:3:1:2:1:700:900:1
2:3:1:2:1:700:50000002:0
2:1:1:1:1:750:2000:2
2:1:1:1:1:850:2000:0
1:3:1:2:1:900:1000:12
2:3:1:2:1:900:40000003:1
2:3:1:2:1:1000:40000003:0:40000001:0
2:1:1:1:1:1000:40000001:0
"""
PCF = """\
STATES
1    Running
2    Not created
12    I/O

STATES_COLOR
2    {255,255,255}

EVENT_TYPE
9   50000001    MPI Point-to-point
VALUES
1   MPI_Send
4   MPI_Irecv
5   MPI_Wait
0   Outside MPI

EVENT_TYPE
9   50000002    MPI Collective Comm
VALUES
7   MPI_Bcast

EVENT_TYPE
7  42000050 PAPI_TOT_INS [Instr completed]

EVENT_TYPE
0    60000019    User function
0    60000018    Parallel function
VALUES
0   End
1 loop._omp_fn.0
3 __solver..te_field [__solver_MOD_update_field]

EVENT_TYPE
0    1000    Residual, "scaled"
PRECISION 1

EVENT_TYPE
0    2000    Stage
VALUES
0   End
1   pack
2   unpack
"""
ROW = """\
LEVEL NODE SIZE 2
first.example
second.example

LEVEL THREAD SIZE 3
THREAD 1.1.1
helper
THREAD 1.2.1
"""


def write_paraver(folder, prv=HEADER + RECORDS, pcf=PCF, row=ROW, name="app.prv"):
    """Returns the trace's path. A file whose content is None is left out."""
    for file, content in ((name, prv), ("app.pcf", pcf), ("app.row", row)):
        if content is not None:
            data = content.encode() if isinstance(content, str) else content
            Path(folder, file).write_bytes(data)
    return Path(folder, name)
