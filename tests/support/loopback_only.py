"""Run by `unshare` in a new network: raises loopback, hands out a listener, runs a command.

Arguments: the Unix socket that takes the listener, its port, then the command.
"""

import fcntl
import os
import socket
import struct
import sys

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1

if __name__ == "__main__":
    door, port, *command = sys.argv[1:]
    with socket.socket() as listener, socket.socket(socket.AF_UNIX) as outside:
        fcntl.ioctl(listener, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(64)
        outside.connect(door)
        socket.send_fds(outside, [b"."], [listener.fileno()])
    os.execvp(command[0], command)
