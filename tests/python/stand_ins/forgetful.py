"""A Qiskit provider that cannot fetch a job again. It counts its jobs in `sent.txt`.

| Backend | Its quirk |
|---|---|
| `plain` | none but that, as at Rigetti |
| `nameless` | no job has an id, and there are only counts, as on some of Quantum Inspire's |
| `listed` | a list with a result for each circuit, as at Scaleway |
| `flaky` | the second circuit of a job fails |
| `stuck` | its jobs never leave the queue |
"""

import uuid

from qiskit.providers import BackendV2, JobStatus, JobV1, Options
from qiskit.providers.basic_provider import BasicSimulator


class Job(JobV1):
    def __init__(self, backend, result):
        super().__init__(backend, "" if backend.name == "nameless" else str(uuid.uuid4()))
        self.outcome = result

    def submit(self):
        raise NotImplementedError

    def status(self):
        return JobStatus.QUEUED if self.backend().name == "stuck" else JobStatus.DONE

    def result(self):
        return self.outcome


class Backend(BackendV2):
    target, max_circuits = BasicSimulator().target, None

    def __init__(self, name):
        super().__init__(name=name)
        if name == "nameless":
            self.options.set_validator("memory", [False])

    @classmethod
    def _default_options(cls):
        return Options(shots=1, memory=False)

    def run(self, circuits, **options):
        self.set_options(**options)
        with open("sent.txt", "a") as sent:
            print(len(circuits), file=sent)
        if self.name == "listed":
            return Job(self, [BasicSimulator().run(each, **options).result() for each in circuits])
        result = BasicSimulator().run(circuits, **options).result()
        if self.name == "flaky" and len(circuits) > 1:
            result.results[1].success, result.results[1].status = False, "the fridge is warm"
        return Job(self, result)


class ForgetfulProvider:
    def get_backend(self, name):
        return Backend(name)
