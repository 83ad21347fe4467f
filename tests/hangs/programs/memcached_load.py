"""Sets and gets keys from four connections, with enough data to make memcached evict."""
import socket
import sys
from concurrent.futures import ThreadPoolExecutor


def load(client):
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
        replies = connection.makefile("rb")
        for i in range(2000):
            key = b"%d-%d" % (client, i)
            connection.sendall(b"set %s 0 0 2000 noreply\r\n%s\r\nget %s\r\n" % (key, b"x" * 2000, key))
            while (line := replies.readline()) != b"END\r\n":
                assert line


with ThreadPoolExecutor(4) as pool:
    list(pool.map(load, range(4)))
