"""A worker process: it is sent tasks, and sends back their progress and outcomes."""

from sptclass.batch.task import perform
from sptclass.children import Parent

if __name__ == "__main__":
    parent = Parent()
    while True:
        parent.send(perform(parent.receive(), lambda *progress: parent.send(progress)))
