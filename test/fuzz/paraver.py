"""Sound inputs for paraver.c."""
from support.fuzz_seeds import PIECE_END
from support.paraver_files import HEADER, PCF, RECORDS, ROW

COMMANDS = 9
EXPORTED = """#Paraver (01/02/2030 at 12:00):9_us:1(2):2:1(1:1),1:1(2:1),1
c:1:1:1:1
i:1:2:1:1:1:1
1:0:1:1:1:0:9:1
2:0:1:1:1:0:40000001:1:98710001:1
2:0:1:1:1:1:50000001:1
2:0:1:1:1:1:98710000:4:98710003:2:98710004:2:98710006:1:98710007:9
2:0:1:1:1:2:98710000:9:98710002:2:98710011:5:98710050:1
2:0:1:1:1:2:98710000:12:98710012:5
2:0:1:1:1:3:50000001:0:98710001:2
2:0:2:1:2:4:98710000:6:98710006:1:98710007:9
2:0:1:1:1:9:40000001:0:98710001:1
"""


def seeds():
    for command in range(COMMANDS):
        for trace in (HEADER + RECORDS, EXPORTED):
            yield bytes([command]) + PIECE_END.join(text.encode() for text in (trace, PCF, ROW))
