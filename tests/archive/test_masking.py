"""Cards, network keys, command lines and secrets of several words. Turns have tests of their own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcal_tui.archive.turns.masking import MASK, masked

WORDS = "correct horse battery staple"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("pay with {} before 8 pm", "4111 1111 1111 1111"),
        ("{}, exp 12/29", "5555-5555-5555-4444"),
        ("here: {}.", "378282246310005"),
        ("{} 12/29", "3782 822463 10005"),
        ("my card is {}", "4111 1111 1111 1112"),
        ("Kartennummer {}", "4111111111111111"),
        ("pay for the booking with {}", "4111 1111 1111 1111"),
        ("cvv {}", "123"),
        ("CVC: {}", "1234"),
        ("wifi: {}", "tulipgarden"),
        ("Wi-Fi: {}, see you at 8", "tulip garden gate"),
        ("wifi: {}", "20481934"),
        ("the wifi is {} until Friday", "Tulip4garden"),
        ("WLAN: Gäste / {}", "tulpengarten"),
        ("wifi: Guest, password: {}", "tulips"),
        ("the wifi code is {}", "tulips"),
        ("WIFI:T:WPA;S:Guest;P:{};;", "tulips"),
        ("redis-cli -h db -a {} ping", "tulips"),
        ("redis-cli --pass {}", "'two words'"),
        ("docker login -u bob -p {} example.org", "tulips"),
        ("mongosh -u bob -p {}", "tulips"),
        ("sqlcmd -S db -P {}", "tulips"),
        ("ldapsearch -x -w {}", "tulips"),
        ("my passphrase for the vault is {}", WORDS),
        ("the passphrase is: {}. Poker is at 8.", WORDS),
        ("Passphrase - {}", "salt and pepper on the table"),
        ("change my passphrase to {}", WORDS),
        ("my pass phrase was {}, move poker to Sunday", "correct, horse, battery"),
        ("my passphrase is {}", "the quick brown fox"),
        ("seed words:\n{}", "1. abandon 2. ability 3. able"),
        ("Die Passphrase lautet {}", "richtig Pferd Batterie"),
        ("my password is {}", WORDS),
        ("password: {} and poker is at 9 Birch Road", WORDS),
        ("the password is {} for the 8 pm call", "hunter2"),
    ],
)
def test_secrets_are_masked(template, secret):
    assert masked(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "Call +49 1511 2345 6789 or 0049 1511 2345 6789 or 202-555-0142",
        "Booking number 4111111111111111, ticket 0162345678901",
        "Slots: 1400 1500 1600 1700, in 2024 2025 2026 2027",
        "Zoom 812 3456 7890, parcel 9400 1000 0000 0000 0000 00",
        "cards at 8, 4111 Alder St 94107-1234",
        "wifi: down until 3 pm",
        "Wifi: Tuesday 9 am",
        "wifi: engineer comes at 10:30",
        "WiFi: free. The wifi is slow, and wifi 2027-03-07 is booked",
        "ls -a notes; docker run -p 8080:80 app; zip -r a.zip b",
        "my passphrase is stored in the safe",
        "I forgot my passphrase, remind me at 5",
    ],
)
def test_plans_are_not_masked(text):
    assert masked(text) == text


@given(body=st.text("0123456789", min_size=14, max_size=14), gap=st.sampled_from(["", " ", "-"]))
def test_exactly_one_check_digit_makes_a_card(body, gap):
    numbers = (f"4{body}{last}" for last in range(10))
    written = [gap.join(number[at : at + 4] for at in range(0, 16, 4)) for number in numbers]
    assert [masked(f"use {number} at 8") for number in written].count(f"use {MASK} at 8") == 1
