"""The rules of the queue, on real databases and without workers."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import select, update

from outlive_api.accounts.callers import Caller
from outlive_api.database.tables import Item, Task, Token, User, new_id, now
from outlive_api.projects.access import grant
from outlive_api.tasks import queue
from outlive_api.tasks.submit import Submission, submit
from outlive_api.web.problems import Problem
from outlive_workers.options import Options


def submitter(service):
    with service.database.write() as session:
        session.add(user := User(email=new_id(), password_hash="", is_admin=False))
        project = service.vault.new_project(session, new_id(), "A")
    access = grant(Caller(service, user, Token(), ""), project, "owner")
    return lambda **more: submit(access, Submission("signature", Options(), **more)).id


def claim(service):
    with service.database.write() as session:
        return queue.claim(service, session, quick=False)


def end(service, task):
    with service.database.write() as session:
        return queue.end(service, session, task, "succeeded", "")


def lose_dispatcher(service):
    with service.database.write() as session:
        session.execute(update(Task).values(lease_until=now() - timedelta(seconds=1)))
        queue.recover_lost(service, session, [])


def test_promised_items_keep_their_order_within_one_tick_of_the_clock(service):
    """Two made in the same microsecond had no order, so a split's training and test parts could swap."""
    with patch("outlive_api.database.tables.datetime", **{"now.return_value": now()}):
        task = submitter(service)(promises=[("cohort", "training"), ("model", "test")])
    with service.database.read() as session:
        times = dict(session.execute(select(Item.kind, Item.created_at).where(Item.task_id == task)).all())
    assert times["cohort"] < times["model"]


def test_users_take_turns_even_with_room_for_one_task(service):
    first, second = submitter(service), submitter(service)
    many = [first() for _ in range(3)]
    order = [(task := claim(service)).id]
    few = [second() for _ in range(2)]
    while end(service, task) and (task := claim(service)):
        order.append(task.id)
    assert order == [many[0], few[0], many[1], few[1], many[2]]


def test_an_attempt_that_was_given_up_for_lost_cannot_store_its_outcome(service):
    submitter(service)()
    stale = claim(service)
    with service.database.write() as session:
        queue.recover_lost(service, session, [])
    assert claim(service) is None, "its lease still holds"
    lose_dispatcher(service)
    fresh = claim(service)
    assert (end(service, stale), end(service, fresh), end(service, fresh)) == (False, True, False)


def test_a_task_that_keeps_crashing_fails(service):
    task_id = submitter(service)()
    for _ in range(queue.MOST_CRASHES):
        assert claim(service).id == task_id
        lose_dispatcher(service)
    with service.database.read() as session:
        assert session.get(Task, task_id).status == "failed"


def test_a_user_may_queue_only_so_many(service):
    service.settings.max_queued_tasks = 2
    greedy = submitter(service)
    greedy(), greedy()
    with pytest.raises(Problem, match="2 unfinished tasks"):
        greedy()
    submitter(service)()
    end(service, claim(service)), end(service, claim(service))
    greedy()
