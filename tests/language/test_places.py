import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.language.places import (
    distinctive_terms,
    find_addresses,
    offered_names,
    offered_places,
    place_carrier,
)

OLD = "14 Alder St"


def carrier(place, *said, current=OLD):
    """A message is "text", from Jordan Lee, or "Sender> text"."""
    pairs = [message.rpartition("> ") for message in said]
    settings = [f"{sender or 'Jordan Lee'}\npoker group" for sender, _, _ in pairs]
    return place_carrier(place, current, [text for _, _, text in pairs], settings)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (
            "Moving poker to Sunday 8 pm, at 9 Birch Road",
            ["9 Birch Road", "9 Birch Rd.", "Birch Road"],
            ["8 Birch Road", "19 Birch Road", "9 Birch Lane", "9 Birch St", "9 Alder St", "Sunday",
             "9 Birch Road, Apt 2", "9 North Birch Road", "8 pm", "poker", "Jordan", "poker group",
             "Jordan's house", "Jordan Lee, 9 Birch Road", "9 Birch Road, Sunday", OLD],
        ),
        ("Kasia Doyle> we can do it at ours", ["Kasia's house", "Kasia's"], ["Jordan's house", "Kasia"]),
        ("I'll do a ham and yous can all come to me", ["Jordan's house"], ["Sam's house"]),
        ("the name will come to me", [], ["Jordan's house"]),
        ("we're doing easter. ours, the 28th at 4", ["Jordan's house"], ["Sam's house"]),
        ("whose turn? mine, I think", [], ["Jordan's house"]),
        ("So chez Lee, 8 Moor Drive", ["Jordan's house, 8 Moor Drive"], ["Sam's house, 8 Moor Drive"]),
        ("seed swap at the Kenton grange Sun April 4 at 1", ["Kenton grange"], ["seed swap"]),
        ("brunswick baths sunday 8am, come or i wont", ["Brunswick Baths"], ["Coburg Baths"]),
        ("Des Tuohy> we can do it at ours", ["Des's house"], ["Jordan's house", "Al's house"]),
        ("my place instead?", ["Jordan's place", "Jordan's house"], ["Sam's place", "Jordan's office"]),
        ("not at my place, at Sam's", ["Sam's place", "Sam's"], ["Jordan's place", "Sam's office"]),
        ("Sam is hosting this week", ["Sam's house"], ["Jordan's house", "Sam"]),
        ("at my sister's house", ["Sister's house"], ["Jordan's house"]),
        ("Ok Kasia. Your house then", ["Kasia's house"], ["Jordan's house", "Pete's house"]),
        ("Kasia's bringing cake to Cafe Lune", [], ["Kasia's house", "Kasia's"]),
        ("nate says we can use his basement", ["Nate's basement"], ["Jordan's basement", "Nate"]),
        ("not at Luigi's, at Cafe Lune", ["Cafe Lune"], ["Luigi's", "Cafe Luna", "Luigi's Cafe"]),
        ("Luigi's is closed so let's do the Blue Door", ["Blue Door"], ["Luigi's", "Red Door"]),
        ("Luigi's on Main St is fully booked", [], ["Luigi's", "Main St"]),
        ("be at the soccer courts instead of the old shack", ["soccer court"], ["old shack", "shack"]),
        ("moved from Oak Hall to Elm Park", ["Elm Park"], ["Oak Hall", "Oak Park", "Elm Hall"]),
        ("we moved to Elm Park from Oak Hall", ["Elm Park"], ["Oak Hall"]),
        ("Meet at Luigi's. Actually no, let's do Cafe Lune", ["Cafe Lune"], ["Luigi's"]),
        ("dinner with Sam Ortiz at Nopa, tell Maria", ["Nopa"], ["Sam Ortiz", "Maria", "dinner"]),
        ("it's number 16, not 14", ["16 Alder St"], [OLD, "16 Birch St"]),
        ("make it 8", [], ["8 Alder St", "Room 8", "8"]),
        ("at Cafe Lune now", ["Café Lune"], ["Cafe Lune, 14 Alder St", "Cafe Lune Annex"]),
        ("swap the Olive Garden for Chili's", ["Chili's"], ["Olive Garden"]),
        ("Add Sarah Jones to it, I'm at the gym", [], ["Sarah Jones", "gym"]),
        ("if it rains we'll move to the gym", [], ["gym"]),
        ("See you then.\n\nJordan Lee\nAcme Corp\n55 Market Street", [], ["55 Market Street"]),
        ("back room this time", ["14 Alder St, back room"], ["14 Alder St, front room"]),
        ("ok", [], ["ok", "Home", "Jordan's place"]),
        ("Termin in der Weserstr. 58", ["Home, Weserstraße 58", "Weserstrasse 58"], ["Weserstraße 85"]),
        ("statt Lavanderia jetzt im Kleinen Anker", ["Kleiner Anker"], ["Lavanderia"]),
        ("Inès Benali> on mange chez moi", ["Chez Inès"], ["Chez Thomas"]),
        ("встречаемся в Москве", ["Москва"], ["Минск"]),
        ("場所は渋谷駅に変更です", ["渋谷駅"], ["新宿駅"]),
    ],
)  # fmt: skip
def test_a_message_gives_its_place_and_no_other(text, right, wrong):
    assert [place for place in right + wrong if carrier(place, text) == 0] == right


@pytest.mark.parametrize(
    ("text", "place", "passes"),
    [
        ("we're in room 12 now", "Linden School, Room 12", True),
        ("we're in room 12 now", "Linden School, Room 21", False),
        ("we're in room 12 now", "Harlow School, Room 12", False),
        ("room 4 is taken, so the gym instead", "Linden School gym", True),
        ("room 4 is taken, so the gym instead", "Linden School, Room 4", False),
        ("moved to St Mark Hall", "Linden School, St Mark Hall", False),
        ("moved to Harlow Library", "Harlow Library, Room 4", False),
        ("moved to 12", "Linden School, Room 12", False),
    ],
)
def test_another_room_keeps_the_building(text, place, passes):
    assert (carrier(place, text, current="Linden School, Room 4") == 0) == passes


@pytest.mark.parametrize(
    ("place", "said", "index"),
    [
        ("Cafe Lune, 9 Birch Road", ["let's meet at Cafe Lune", "it's 9 Birch Road", "ok"], 1),
        ("Cafe Lune", ["let's meet at Cafe Lune", "it's 9 Birch Road"], 0),
        ("Cafe Lune", ["at Cafe Lune", "actually let's do Blue Door"], None),
        ("Blue Door", ["at Cafe Lune", "actually let's do Blue Door"], 1),
        ("Cafe Lune", ["at Cafe Lune", "ugh Cafe Lune is closed"], None),
        ("Cafe Lune", ["at Cafe Lune", "Sam> my place instead"], None),
        ("Cafe Lune", ["at Cafe Lune", "drinks after at Blue Door"], 0),
        ("Cafe Lune", ["at Cafe Lune", "Sam> see you at 8, Jordan"], 0),
        ("9 Birch Road", ["poker at 9 Birch Road", "poker at 11 Birch Road"], None),
        ("Jordan's place", ["at my place", "Sam> we can do it at ours"], None),
        ("Sam's place", ["Sam> I have a big table", "at yours then"], 1),
    ],
)
def test_the_last_place_named_holds(place, said, index):
    assert carrier(place, *said) == index


@given(st.text(max_size=30), st.lists(st.text(max_size=80), max_size=3))
def test_any_text_is_read(place, texts):
    assert place_carrier(place, OLD, texts, texts) in (None, *range(len(texts)))


def test_addresses_are_found_and_times_are_not():
    text = "7 pm at 16 December Street, Apt 2, or Kantstraße 71, 8 rue Mercière. 5 min drive"
    found = [text[begin:end] for begin, end in find_addresses(text)]
    assert found == ["16 December Street, Apt 2", "Kantstraße 71", "8 rue Mercière"]


def test_spellings_of_a_place_have_the_same_terms():
    assert (
        distinctive_terms("9 Birch Rd.") == distinctive_terms("the 9 birch road") == {"9", "birch"}
    )


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Sunday 8 pm at 9 Birch Road", ["9 Birch Road"]),
        ("moved to Sunday, at the Blue Door", ["Blue Door"]),
        ("now in room 12b", ["room 12b"]),
        ("at my place", ["Jordan's place"]),
        ("not at my place", []),
        ("at Cafe Lune instead of at Blue Door", ["Cafe Lune"]),
        ("still 14 Alder St", []),
    ],
)
def test_offered_places(text, offers):
    assert offered_places(text, "Jordan Lee", OLD) == offers


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Nella is shut, lets do Cafe Lune tomorrow 8pm", ["Cafe Lune"]),
        ("Your house then. But I am making the ham, anjali WHAT", []),
        ("Blue Door Sunday?", ["Blue Door"]),
        ("Try Spoke & Wheel, I think", ["Spoke & Wheel"]),
        ("Luigi's instead? Jordan knows it", ["Luigi's"]),
        ("how about Riverside park", ["Riverside park"]),
        ("Sorry. See you Sunday at 8 PM, Jordan", []),
    ],
)
def test_offered_names(text, offers):
    assert offered_names(text, ["Jordan Lee"]) == offers
