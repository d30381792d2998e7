import struct

from support.class_files import ClassFile, table, u2


def seeds():
    for version in (49, 52, 99):
        sample = ClassFile("demo/Sample", version)
        sample.method("<init>", b"\x1b\x99\0\3\x2a" + sample.call(183, "java/lang/Object", "<init>")
                      + b"\xb1", "(I)V", access=1, StackMapTable=table([b"\4"]))
        switch = b"\x1a\xaa\0\0" + struct.pack(">5i", 23, 0, 1, 24, 23)
        lookup = b"\x1a\xab\0\0" + struct.pack(">4i", 19, 1, 7, 20)
        frames = [b"\xfd" + u2(20) + b"\4\10" + u2(0), b"\xfa" + u2(0),
                  b"\xff" + u2(0, 1) + b"\1" + u2(1) + b"\7" + u2(2)]
        sample.method("choose", lookup + b"\xb1\xb1\xc4\x84\0\0\0\1\xbf", "(I[[JLa/B;)V", slots=300,
                      handlers=[(0, 20, 22, 0)], StackMapTable=table(frames),
                      LineNumberTable=table([u2(0, 1), u2(21, 2)]),
                      LocalVariableTable=table([u2(0, 22, 1, 1, 0)]))
        sample.method("count", switch + b"\xb1\xc8\xff\xff\xff\xe7", "(I)V", Novel=b"")
        yield bytes(sample)
