from support.build import SOURCE


def seeds():
    return (path.read_bytes() for path in SOURCE.glob("test/fixtures/image-*/*.live"))
