"""Bookings, from a raw mail to the event and its flags."""

import json
import zipfile
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime
from io import BytesIO
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcal_tui.memory.events.calendar.entry_copying import apply_proposals
from memcal_tui.sources.bookings.firms import firm_of, names_reference
from memcal_tui.sources.mail.message import add_mail
from memcal_tui.sources.read_options import ReadOptions
from memcal_tui.sources.records import READ_FROM, Batch
from tests.support.life import Life

AIRLINE = "receipts@meridianair.example"
OUT, LATER = "2027-03-10T08:15:00-05:00", "2027-03-10T11:30:00-05:00"
BACK = "2027-03-12T17:00:00-07:00"


def flight(departs=OUT, route=("EWR", "DEN"), who="Sam Rivera", **more):
    trip = {"@type": "Flight", "flightNumber": "1432", "airline": {"iataCode": "MZ"}}
    trip |= {"departureAirport": {"iataCode": route[0]}, "arrivalAirport": {"iataCode": route[1]}}
    trip |= {"departureTime": departs}
    return bare(reservationFor=trip, underName={"name": who}, **more)


def bare(kind="Flight", **more):
    return {"@type": f"{kind}Reservation", "reservationNumber": "K7Q2ZP", **more}


CANCELLED = {"reservationStatus": "http://schema.org/ReservationCancelled"}
RETURN = flight(BACK, ("DEN", "EWR"))


def mail(sent, *things, sender=AIRLINE, text="Your trip", subject="Your trip", file=None):
    message = EmailMessage()
    message["From"], message["Subject"], message["Message-ID"] = sender, subject, f"<{sent}@x>"
    message["Date"] = format_datetime(datetime.fromisoformat(f"2027-{sent}T12:00Z"))
    script = f'<script type="application/ld+json">{json.dumps(things)}</script>' if things else ""
    message.set_content(f"{script}<p>{text}</p>", subtype="html")
    if isinstance(file, EmailMessage):
        message.add_attachment(file)
    elif file:
        message.add_attachment(file, "application", "octet-stream", filename="a.pkpass")
    return message


def wallet_pass(**fields):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr("pass.json", json.dumps(fields))
    return file.getvalue()


def read(life, message):
    batch = Batch()
    add_mail(batch, bytes(message), "mail", ReadOptions(life.clock.zone, life.clock.now()))
    assert not batch.set_aside
    return batch.messages[0]


def send(life, *mails, **more):
    return life.deliver(*(read(life, message) for message in mails), **more)


def shown(life, *fields):
    return [tuple(event[field] for field in fields) for event in life.call("events")["events"]]


def overnight(life):
    apply_proposals(life.home)
    return [(datetime.fromisoformat(s), status) for s, status in shown(life, "start", "status")]


def at(moment, status="confirmed"):
    return datetime.fromisoformat(moment), status


def test_legs_booked_before_the_cut_off_are_events_in_their_own_zones(life):
    tally = send(life, mail("01-02", flight(), flight(who="Kit"), RETURN), first=True)
    assert tally.history == 1
    assert shown(life, "title", "zone", "new") == [
        ("Flight MZ 1432 to DEN", "America/New_York", 0),
        ("Flight MZ 1432 to EWR", "America/Denver", 0),
    ]


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        (
            bare(
                "Lodging",
                reservationFor={"name": "Inn", "address": "1 Main St, Phoenix"},
                checkinDate="2027-03-10T15:00:00-7:00",
                checkoutDate="2027-03-12",
            ),
            ("Stay at Inn", "2027-03-10T22:00:00+00:00", "America/Phoenix"),
        ),
        (
            bare("Lodging", reservationFor="Inn", checkinDate="2027-03-10"),
            ("Stay at Inn", "2027-03-10", "UTC"),
        ),
        (
            bare(
                "FoodEstablishment",
                reservationFor={"name": "Aki", "address": {"addressCountry": "JP"}},
                startTime="2027-03-10T19:00",
            ),
            ("Table at Aki", "2027-03-10T10:00:00+00:00", "Asia/Tokyo"),
        ),
        (
            {
                "@graph": [
                    bare("Event", reservationFor={"@id": "#show"}),
                    {"@id": "#show", "name": "Rock &amp; Roll", "startDate": OUT},
                ]
            },
            ("Rock & Roll", "2027-03-10T13:15:00+00:00", "America/New_York"),
        ),
        (
            flight("2027-03-10T08:15", ("LHR", "EWR")),
            ("Flight MZ 1432 to EWR", "2027-03-10T08:15:00+00:00", "Europe/London"),
        ),
    ],
)
def test_each_kind_is_read(life, thing, expected):
    (entry,) = read(life, mail("03-01", thing)).entries
    assert (entry.plan.title, entry.plan.start, entry.plan.zone) == expected


def test_microdata_is_read(life):
    page = f"""<table><tr itemscope itemtype="https://schema.org/TrainReservation"><td>
        <b itemprop="reservationId">T-991</b><div itemprop="reservationFor" itemscope>
        <time itemprop="departureTime" datetime="{OUT}">early</time>
        <p itemprop="arrivalStation" itemscope><span itemprop="name">Boston</span></div></table>"""
    (entry,) = read(life, mail("03-01", text=page)).entries
    assert (entry.plan.title, entry.booking.reference) == ("Train to Boston", "T-991")
    assert not read(life, mail("03-02", text=page, subject="Re: Your trip")).entries


def test_misplaced_commas_are_forgiven(life):
    listed = json.dumps([flight(), RETURN]).replace('}, {"@type"', '}{"@type"')[:-1] + ",]"
    page = f"<script type=application/ld+json>{listed}</script>"
    assert len(read(life, mail("03-01", text=page)).entries) == 2


def test_a_change_from_another_address_of_the_firm_proposes_for_its_leg(life):
    send(life, mail("03-01", flight(), RETURN))
    send(life, mail("03-02", flight(LATER), sender="ops@alerts.meridianair.example"))
    assert shown(life, "start", "new")[0] == (OUT, 1)
    assert overnight(life) == [at(LATER), at(BACK)]


def test_a_rerouted_leg_stays_one_event_and_a_return_is_another(life):
    send(life, mail("03-01", flight()))
    send(life, mail("03-02", flight(LATER, ("JFK", "DEN"))), mail("03-03", RETURN))
    assert overnight(life) == [at(LATER), at(BACK)]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_bare_cancellation_ends_every_leg_in_any_order(life, order, together):
    mails = [
        mail("03-01", flight(), RETURN),
        mail("03-02", flight(LATER), RETURN),
        mail("03-03", bare(**CANCELLED)),
    ]
    ordered = [mails[index] for index in order]
    for some in [ordered] if together else [[one] for one in ordered]:
        send(life, *some)
    assert [status for _, status in overnight(life)] == ["cancelled"] * 2


def test_a_cancelled_booking_can_be_reinstated(life):
    send(life, mail("03-01", flight()), mail("03-02", bare(**CANCELLED)))
    assert overnight(life) == [at(OUT, "cancelled")]
    send(life, mail("03-03", flight(LATER)))
    assert overnight(life) == [at(LATER)]


def test_a_number_that_is_used_again_moves_no_past_booking(life):
    send(life, mail("01-02", flight("2027-01-05T08:15:00-05:00")), mail("03-01", flight()))
    assert shown(life, "start", "new") == [(OUT, 0)]


def test_one_passenger_cancelling_only_flags(life):
    send(life, mail("03-01", flight(), flight(who="Kit")))
    send(life, mail("03-02", flight(who="Kit", **CANCELLED)))
    assert (overnight(life), shown(life, "new")) == ([at(OUT)], [(1,)])


@pytest.mark.parametrize(
    "other",
    [
        mail("03-01", flight()),
        mail("03-01", bare(**CANCELLED)),
        mail("03-01", text="Please pay for K7Q2ZP"),
        mail("03-03", flight(modifiedTime="2027-03-01T00:00Z")),
        mail("03-03", bare(**CANCELLED), sender="a@meridianair.example.evil.example"),
        mail("03-03", bare("Lodging", reservationNumber="1", **CANCELLED)),
        mail("03-03", sender="kit@gmail.com", subject="Fwd: trip", file=mail("03-01", flight())),
    ],
)
def test_an_older_copy_or_another_firm_changes_nothing(life, other):
    send(life, mail("03-02", flight(LATER, modifiedTime="2027-03-02T00:00Z")))
    send(life, other)
    assert (overnight(life), shown(life, "new")) == ([at(LATER)], [(0,)])


def test_a_forwarded_change_waits_for_the_owner(life):
    send(life, mail("03-01", flight()))
    forward = f"Begin forwarded message:<br>From: Meridian &lt;{AIRLINE}&gt;<br>Your trip"
    send(life, mail("03-03", flight(LATER), sender="kit@gmail.com", subject="Fwd: x", text=forward))
    assert (overnight(life), shown(life, "new")) == ([at(OUT)], [(1,)])


@pytest.mark.parametrize("reference", ["K7Q2ZP", "88213", "AB-1234.X", "FLYING"])
@pytest.mark.parametrize("way", ["after", "before", "together", "junk"])
def test_a_later_mail_with_the_reference_flags(life, way, reference):
    booked = read(life, mail("01-02", flight(reservationNumber=reference)))
    later = read(life, mail("01-05", subject=f"About {reference}", text="Please call us."))
    later.discarded = way == "junk"
    batches = {"before": [[later], [booked]], "together": [[later, booked]]}
    for batch in batches.get(way, [[booked], [later]]):
        life.deliver(*batch)
    assert shown(life, "new") == [(1,)]


def test_a_boarding_pass_makes_an_event_but_moves_no_known_flight(life):
    fields = {"primaryFields": [{"value": "EWR"}, {"value": "DEN"}]}
    fields |= {"transitType": "PKTransitTypeAir", "backFields": [{"key": "pnr", "value": "K7Q2ZP"}]}
    boarding = wallet_pass(boardingPass=fields, relevantDate="2027-03-10T07:45-05:00")
    send(life, mail("03-01", file=boarding))
    assert shown(life, "title", "start") == [("Flight to DEN", "2027-03-10T07:45:00-05:00")]
    send(life, mail("03-02", flight()))
    send(life, mail("03-03", file=boarding))
    assert (overnight(life), shown(life, "new")) == ([at(OUT)], [(1,)])


@pytest.mark.parametrize("file", [b"PK not a zip", wallet_pass(coupon={}, relevantDate=OUT)])
def test_a_coupon_or_a_damaged_pass_is_only_named(life, file):
    message = read(life, mail("03-01", file=file))
    assert not message.entries
    assert "[Attachment: a.pkpass]" in message.text


@pytest.mark.parametrize("same_id", [True, False])
def test_a_mail_stored_without_its_booking_is_not_edited(life, same_id):
    stored = read(life, mail("03-01", flight()))
    stored.text, stored.entries = stored.text.partition(f"\n\n{READ_FROM}")[0], ()
    stored.id += "" if same_id else "0"
    life.deliver(stored)
    tally = send(life, mail("03-01", flight()))
    assert (tally.known, tally.new, tally.revised) == (1, 0, 0)


def test_firms_and_references():
    assert firm_of("a@mail.inn.co.uk") == "inn.co.uk" != firm_of("a@other.co.uk")
    assert firm_of("inn@gmail.com") != firm_of("stranger@gmail.com")
    assert names_reference("Booking #2027", "2027")
    assert not names_reference("See you in 2027, order 882130", "2027")
    assert not names_reference("order 882130", "88213")


NAMES = "reservationFor reservationStatus underName name address checkinDate checkoutDate @id "
NAMES += "departureTime arrivalTime departureAirport iataCode startDate endDate modifiedTime"
LEAVES = st.sampled_from([None, 7, True, "", "DEN", OUT, BACK, "2027-03-11", "2027-03-11T09:00"])
KEYS = st.sampled_from(NAMES.split())
VALUES = st.recursive(LEAVES, lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v))


@settings(max_examples=60)
@given(st.sampled_from(["Flight", "Lodging", "Event"]), st.dictionaries(KEYS, VALUES))
def test_odd_markup_never_costs_the_mail(tmp_path_factory, kind, more):
    life = Life(tmp_path_factory.getbasetemp() / "odd")
    assert "Your trip" in read(life, mail("03-01", bare(kind, **more))).text
