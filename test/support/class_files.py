"""Assembles small Java classes that no compiler would make."""
import struct

PUBLIC_STATIC = 0x9


def u2(*numbers):
    return struct.pack(f">{len(numbers)}H", *numbers)


def table(rows):
    return u2(len(rows)) + b"".join(rows)


class ClassFile:
    def __init__(self, name, version=52):
        self.version, self.constants, self.methods = version, [], []
        self.names = u2(0x21, self.type(name), self.type("java/lang/Object"))

    def constant(self, content):
        self.constants.append(content)
        return len(self.constants)

    def text(self, text):
        return self.constant(b"\1" + u2(len(text)) + text.encode())

    def type(self, name):
        return self.constant(b"\7" + u2(self.text(name)))

    def call(self, opcode, owner, name, descriptor="()V"):
        both = self.constant(b"\14" + u2(self.text(name), self.text(descriptor)))
        return bytes([opcode]) + u2(self.constant(b"\12" + u2(self.type(owner), both)))

    def attribute(self, name, content):
        return u2(self.text(name)) + struct.pack(">I", len(content)) + content

    def method(self, name, code, descriptor="()V", access=PUBLIC_STATIC, slots=4, handlers=(),
               **attributes):
        body = (u2(4, slots) + struct.pack(">I", len(code)) + code
                + table([u2(*row) for row in handlers])
                + table([self.attribute(*pair) for pair in attributes.items()]))
        self.methods.append(u2(access, self.text(name), self.text(descriptor))
                            + table([self.attribute("Code", body)]))

    def __bytes__(self):
        return (b"\xca\xfe\xba\xbe" + u2(0, self.version, len(self.constants) + 1)
                + b"".join(self.constants) + self.names + u2(0, 0) + table(self.methods) + u2(0))
