"""A field that ketboard can do without may hold anything, and a paid job is still read."""

import pytest
from account import LOPSIDED, LOPSIDED_ANSWER

# These are needed, but for `backend`: other text there would name another device.
KEPT = {
    *("id", "backend", "state", "status", "results"),
    *("quantumTaskArn", "outputS3Bucket", "outputS3Directory"),
}
# What the clients read if it is there.
OPTIONAL = [
    *("tags", "usage", "name", "submitted_at", "predicted_wait_time_ms"),
    *("parent_job_id", "child_job_ids", "queue_position", "queueInfo", "failureReason"),
]


@pytest.mark.parametrize("odd", [None, -1.5, "odd", [[], 1], {"odd": True}], ids=repr)
def test_a_job_is_read_whatever_its_other_fields_hold(account, odd):
    def spoil(proceed):
        reply = proceed()
        for name in [*reply.body, *OPTIONAL, "new_field"]:
            if name not in KEPT:
                reply.body[name] = odd
        return reply

    for step in "submit", "status":
        account.stand_in.trouble(step, spoil, times=100)
    assert account.counts(LOPSIDED, "--shots", 100) == {LOPSIDED_ANSWER: 100}
    assert len(account.stand_in.jobs) == 1
