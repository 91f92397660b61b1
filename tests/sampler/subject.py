"""An unmarked program for the sampler. Each function keeps at one thing for long enough to be seen."""

import gc
import multiprocessing
import os
import queue
import threading
import time


def burn(seconds):
    end = time.thread_time() + seconds
    total = 0
    while time.thread_time() < end:  # BURN
        total += sum(number for number in range(200))
    return total


def nap():
    time.sleep(0.01)  # NAP


def größe():
    burn(0.1)


def collect():
    kept = [[] for _ in range(100_000)]
    end = time.thread_time() + 0.15
    while time.thread_time() < end:
        gc.collect()
    return kept


def compete():
    burn(0.15)


def wait_for_queue():
    try:
        queue.Queue().get(timeout=0.15)
    except queue.Empty:
        pass


def in_worker(done):
    burn(0.6)  # A busy machine is searched for new processes only now and then.
    os.write(done, b"x")


def read_pipe():
    ours, theirs = os.pipe()
    worker = multiprocessing.get_context("fork").Process(target=in_worker, args=(theirs,))
    worker.start()
    os.read(ours, 1)
    worker.join()


def main():
    for _ in range(10):  # STEPS
        burn(0.015)
        nap()
    größe()
    collect()
    wait_for_queue()
    read_pipe()
    threads = [threading.Thread(target=compete) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


main()
