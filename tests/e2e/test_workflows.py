import re

from playwright.sync_api import expect

from tests.support.client import Client, ok
from tests.support.studies import simulated_cohort
from tests.support.workflows import train_and_test


def node(user, name):
    return user.find("group", name, user.page.get_by_role("application"))


def port(user, name, side, port):
    return node(user, name).locator(f".{side}[data-handleid={port}]")


def drag(user, source, output, target, input):
    port(user, source, "source", output).drag_to(port(user, target, "target", input), steps=5)


def create(user, template):
    user.press("Workflows")
    user.press("New workflow")
    user.find("radio", template).check()
    user.inspect("workflow-templates")
    user.press("Create")
    user.at(template)


def finish(user):
    user.press("Run")
    user.sees("Every result is up to date.")


def test_a_workflow_is_built_saved_and_run(user, owner):
    simulated_cohort(owner)
    create(user, "From scratch")
    for kind in ("Learning machine", "Cross-validation"):
        user.press("Add a block")
        user.press(kind)
        user.sees(re.compile(f"^{kind}$"), user.find("region", f"Settings of {kind}"))
    user.field("Outer folds").fill("3")
    user.sees("2 problems", node(user, "Cross-validation"))
    user.press("Run")
    user.sees("Cross-validation: Link a data set to it.")
    user.inspect("workflow-problems", dark_too=True)

    edges = user.page.locator(".react-flow__edge")
    drag(user, "Learning machine", "hypothesis", "Cross-validation", "learner")  # unlike ports do not join
    drag(user, "Learning machine", "learner", "Cross-validation", "learner")
    drag(user, "Data source", "data", "Cross-validation", "data")
    expect(edges).to_have_count(2)
    expect(edges.first.locator(".react-flow__edge-path")).to_have_css("stroke", re.compile("^rgb"))
    node(user, "Learning machine").get_by_text("Learning machine").click()
    user.choose("Learner", "Lasso")
    user.inspect("workflow-learner")
    user.press("Save")
    user.sees(re.compile("^Saved$"))
    user.page.reload()
    expect(edges).to_have_count(2)
    user.sees("Ready to run.")

    finish(user)
    user.press("Result of Cross-validation", node(user, "Cross-validation"))
    expect(user.page.get_by_test_id("headline")).to_contain_text("Lasso")
    user.page.go_back()
    user.press("Cross-validation")
    user.field("Outer folds").fill("4")
    user.sees("Out of date", node(user, "Cross-validation"))
    user.press("Models")
    user.press("Save and leave")
    user.at("Models")
    user.page.go_back()
    user.sees("4 folds")
    user.press("Cross-validation")
    user.press("Remove the block")
    expect(edges).to_have_count(0)
    user.press("Undo")  # one step brings back the block, its settings and both links
    user.sees("4 folds", node(user, "Cross-validation"))
    expect(edges).to_have_count(2)
    expect(user.find("button", "Discard")).to_have_count(0)
    user.press("Redo")
    expect(edges).to_have_count(0)
    expect(user.find("button", "Redo")).to_be_disabled()
    for keys, links in (("ControlOrMeta+Z", 2), ("ControlOrMeta+Shift+Z", 0)):
        user.page.keyboard.press(keys)
        expect(edges).to_have_count(links)
    user.press("Discard")
    user.press("Discard", user.page.get_by_role("dialog"))
    expect(edges).to_have_count(2)


def test_a_template_is_extended_by_keyboard_alone(user, owner):
    simulated_cohort(owner)
    create(user, "Train and test")
    keys = user.page.keyboard

    def arrow_to(choice, marked):
        keys.press("ArrowDown")
        expect(choice).to_be_visible()
        for _ in range(10):
            if choice.evaluate("(choice, marked) => choice.matches(marked)", marked):
                break
            keys.press("ArrowDown")
        keys.press("Enter")

    user.tab_to(user.find("button", "Add a block"))
    for key in ("Enter", "Escape", "Enter"):
        keys.press(key)
        focused = ("button", "Add a block") if key == "Escape" else ("menuitem", "Data source")
        expect(user.find(*focused)).to_be_focused()
    arrow_to(user.find("menuitem", "Predictor"), ":focus")
    expect(user.find("region", "Settings of Predictor")).to_be_focused()
    for label, choice in (("Hypothesis from", "Learning machine"), ("Data set from", "Split: test")):
        user.tab_to(user.field(label))
        arrow_to(user.find("option", choice), "[data-combobox-selected]")
    user.tab_to(user.find("button", "Run"))
    keys.press("Enter")
    user.sees("Every result is up to date.")
    user.sees("scored 36 samples")
    user.inspect("workflow-done", dark_too=True)

    user.tab_to(node(user, "Predictor"))
    keys.press("Enter")
    keys.press("ArrowDown")
    user.sees("Unsaved changes")
    keys.press("Delete")
    expect(node(user, "Predictor")).to_have_count(0)


def test_a_classifier_is_told_that_it_needs_two_classes(user, owner):
    simulated_cohort(owner)
    create(user, "Classify two groups")
    user.sees("not a survival endpoint")
    user.press("Training data")
    user.choose("Outcome column", "arm")
    user.inspect("workflow-source")
    user.press("Back to all blocks")
    user.press("Test data")
    user.choose("Cohort", "Test")
    finish(user)
    user.sees("these predictions are optimistic")
    user.inspect("workflow-classifier")


def test_a_viewer_sees_a_workflow_and_changes_nothing(visit, server, owner):
    workflow = owner.workflow(*train_and_test(simulated_cohort(owner)))
    with Client(server.url, server.member.email, token=server.member.token) as member:
        ok(owner.post(f"/projects/{owner.project}/members", json={"email": member.email, "role": "viewer"}))
        viewer = visit(member)
    viewer.page.goto(f"/projects/{owner.project}/workflows/{workflow}")
    viewer.press("Machine")
    expect(viewer.field("Learner")).to_be_disabled()
    expect(viewer.field("Random seed")).to_be_disabled()  # an editor finds it in a fold
    expect(viewer.find("button", "Run")).to_have_count(0)
