"""Pools, queues, locks and children at work; then every thread blocks with no timeout."""
import queue
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

lock = threading.Lock()
results = queue.Queue()
parents, children = ThreadPoolExecutor(4), ThreadPoolExecutor(4)


def child(number):
    with lock:
        results.put(sum(range(number * 100)))


def parent(number):
    children.submit(child, number).result()
    if number % 100 == 0:
        subprocess.run(["/bin/true"], check=True)


def consume():
    while True:
        results.get()


threading.Thread(target=consume).start()
work = parents.map(parent, range(500))
print("working", flush=True)
list(work)
print("resting", flush=True)
threading.Event().wait()
