"""Seeds for machine.c."""
from support.build import SOURCE


def seeds():
    for example in sorted((SOURCE / "share/machines").glob("*.machine")):
        yield example.read_bytes()
    yield b"placement: '0, 0 1;1'\r\ncollective = 2.5 * log\nstalls off\nbuses=unlimited"
