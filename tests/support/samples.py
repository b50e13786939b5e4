"""Small good inputs of the kinds that `tests/data/files` lacks, for fuzzing to start from."""

import io
import json
import zipfile
from email.message import EmailMessage

SMS = b"""<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<smses count="3">
<sms protocol="0" address="+12125550101" date="1804179600123" type="1" subject="null" body="Poker at 8?&#10;&#55357;&#56832;" contact_name="Zo\xc3\xab" />
<sms address="(212) 555-0101" date="1804179660000" type="2" body="Yes &amp; no" contact_name="(Unknown)" />
<mms date="1804179720" msg_box="1" address="+12125550101~+447911123456" m_type="132" sub="null" m_id="a1" contact_name="Sam, Jo">
<parts><part ct="image/jpeg" cl="map.jpg" data="AAAA" /><part seq="0" ct="text/plain" text="Here" /></parts>
<addrs><addr address="+12125550199" type="151" /><addr address="+447911123456" type="137" /></addrs></mms>
</smses>
"""
CARDS = b"""BEGIN:VCARD
VERSION:3.0
N:Quill;Mara;;;
FN:Mara Quill\\, DDS
item1.EMAIL;type=INTERNET;type=pref:Mara@example.org
TEL;VALUE=uri;TYPE="voice,work":tel:+1-212-555-0101
END:VCARD
BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=C3=BC=6C=
=6C=65=72;=5A=6F=C3=AB;;;
TEL;CELL:0151 5550100
END:VCARD
"""
LINE = {"id": "m1", "thread": "poker group", "thread_name": "poker", "sender": "Jordan"}
LINE |= {"sent_at": "2027-03-04T11:00:00-05:00", "text": "Sunday at 7?", "from_me": False}
LINE |= {"bulk": False, "expires_at": 1804279600, "edited_at": "2027-03-04T11:05:00-05:00"}

_PLACE = {"name": "The Elm", "address": {"streetAddress": "1 Elm St", "addressCountry": "US"}}
_START, _END = "2027-03-10T08:15:00-05:00", "2027-03-10T11:30"
_FLIGHT = {"flightNumber": "1432", "airline": {"iataCode": "MZ"}, "departureTime": _START}
_FLIGHT |= {"departureAirport": {"iataCode": "EWR"}, "arrivalAirport": {"iataCode": "DEN"}}
_TRAIN = {"departureStation": _PLACE, "departureTime": "2027-03-10", "boardingTime": _END}
RESERVATIONS = [
    {"@type": f"{kind}Reservation", "reservationNumber": "K7Q2ZP", "underName": {"name": "Sam"}}
    | {"modifiedTime": "2027-03-01T08:00:00Z", "reservationStatus": "Confirmed", **more}
    for kind, more in {
        "Flight": {"reservationFor": _FLIGHT | {"arrivalTime": _END}},
        "Train": {"reservationFor": [_TRAIN]},
        "Lodging": {
            "reservationFor": _PLACE,
            "checkinDate": "2027-03-10",
            "checkoutDate": "2027-03-12",
        },
        "FoodEstablishment": {"reservationFor": _PLACE, "startTime": _END},
        "Event": {"reservationFor": {"name": "Gala", "location": _PLACE, "startDate": _START}},
        "RentalCar": {"pickupLocation": _PLACE, "pickupTime": _START, "dropoffTime": _END},
    }.items()
]
MICRODATA = f"""<table><tr itemscope itemtype="https://schema.org/TrainReservation"><td>
<b itemprop="reservationId">T-991</b><div itemprop="reservationFor" itemscope>
<time itemprop="departureTime" datetime="{_START}">early</time><meta itemprop="arrivalTime" content="{_END}">
<p itemprop="arrivalStation" itemscope><span itemprop="name">Boston</span></div></table>"""
PASSES = [
    {
        "boardingPass": {
            "transitType": "PKTransitTypeAir",
            "primaryFields": [{"value": "EWR"}, {"value": "DEN"}],
            "backFields": [{"key": "pnr", "label": "Flight", "value": "K7Q2ZP"}],
        },
        "semantics": {"currentArrivalDate": _END, "departureLocationTimeZone": "America/New_York"},
        "barcodes": [{"message": "M1RIVERA/SAM          EK7Q2ZP EWRDENMZ"}],
        "relevantDate": _START,
    },
    {
        "eventTicket": {"primaryFields": [{"key": "venue", "value": "The Elm"}]},
        "semantics": {"eventName": "Gala", "eventStartDate": _START, "eventEndDate": _END},
        "serialNumber": "S-100200",
        "voided": False,
    },
]


def json_ld(things):
    text = things if isinstance(things, str) else json.dumps(things)
    return f'<script type="application/ld+json">{text}</script><p>Your trip</p>'


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def mail_of(html, **files):
    """Each file is named by its extension."""
    message = EmailMessage()
    message["From"], message["Subject"] = "receipts@meridianair.example", "Your trip"
    message["Date"] = "Thu, 04 Mar 2027 09:00:00 -0500"
    message.set_content(html.encode(errors="replace"), "text", "html", params={"charset": "utf-8"})
    for extension, content in files.items():
        message.add_attachment(content, "application", "octet-stream", filename=f"a.{extension}")
    return bytes(message)
