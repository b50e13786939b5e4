import pytest

from memcal_tui.language import stance


def stances(text):
    return {clause.stance for clause in stance.clauses(text)} - {"filler"}


@pytest.mark.parametrize(
    "text",
    [
        "Remind me to call the vet on Friday",
        "Remind me about the recital an hour before.",
        "please remind me at 6 that the bins go out",
        "Could you remind me of Sam's party tomorrow?",
        "Alert me on Monday to pay the rent",
        "I need a reminder for the dentist on Monday",
        "Find the dinner with Sam and delete it",
        "Find my haircut, then move it to Friday.",
        "Look up the recital. Cancel it.",
        "Can you find the dentist and push it to 4?",
        "Search for the book club and get rid of it",
        "Find a time for a haircut on Friday",
        "I want to cancel the recital",
        "Can you move it to Sunday and remind me at 6?",
        "Jarvis remind me to check the oven at 6",
        "Siri, erase the recital",
    ],
)
def test_instructions(text):
    assert stances(text) == {"instructs"}


@pytest.mark.parametrize(
    "text",
    [
        "meetings from 20 to 25 june",
        "upcoming events this weekend",
        "my schedule for Friday",
        "details of the dinner on Sunday",
        "Remind me when the recital is",
        "Remind me of the address for poker",
        "Remind me of my meetings on Friday",
        "Find the dinner with Sam",
        "Find the dinner with Sam and tell me about it",
        "Find out if poker moved to Sunday and change it",
        "I need to find my appointment on Monday",
        "need information about the recital",
        "Can you pull up Sunday's poker?",
        "open my calendar for Sunday",
        "Go through my schedule for Friday",
        "Update on the meeting with Tom",
        "Location of the party",
        "Meetings scheduled for Friday",
        "My next appointment",
        "Fill me in on the party",
        "Notify me of any meetings",
    ],
)
def test_queries(text):
    assert stances(text) == {"asks"}


@pytest.mark.parametrize(
    "text",
    ["Meetings are on Friday", "meetings on Fridays from now on", "Plans for Sunday changed"],
)
def test_a_statement_may_begin_like_a_search(text):
    assert stances(text) == {"states"}


@pytest.mark.parametrize(
    "text",
    [
        "Find the dinner and delete it if it clashes",
        "Remind me to move poker to Sunday if Sam agrees",
        "Poker is on Sunday - ChatGPT",
        "Find the dinner you said was on Sunday and move it",
    ],
)
def test_a_condition_or_an_attribution_still_holds_it_back(text):
    assert stance.asserted(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Let me know an hour before the meeting",
        "Tell me tomorrow to pay the rent",
        "Would you send me a reminder about the party",
        "Remind me when it's time to leave for dinner",
        "Remind me to check if the oven is off",
        "Notify me about the meeting tomorrow",
        "Make sure you add the party",
        "Open my calendar and add lunch on Friday",
    ],
)
def test_a_reminder_or_an_edit_may_begin_like_a_query(text):
    assert stances(text) == {"instructs"}
