from tests.support.driving import using


async def test_the_owner_picks_a_name_types_an_address_and_can_undo(life):
    for thread, sender in ("Sam", "Sam"), ("Sam", "Robin"), ("Ida", "Robin"):
        life.say(f"from {sender}", thread, sender=sender)
    async with using(life.home) as owner:
        await owner.press("j", "j", "enter")
        assert "writes in 2 chats" in owner.screen
        await owner.press("enter")
        assert "You are Robin" in owner.screen
        await owner.press("G", "enter")
        await owner.type("r@x.org")
        await owner.press("enter", "enter")
        assert life.home.config.owner.aliases == ["Robin", "r@x.org"]
        assert [m["from_me"] for m in life.call("search")["messages"]] == [False, True, True]
        await owner.press("u", "u")
        assert not any(m["from_me"] for m in life.call("search")["messages"])


async def test_the_search_box_takes_filters_and_explains_a_bad_one(life):
    life.say("two tickets", sender="Ida")
    life.say("one ticket", sender="Sam")
    async with using(life.home) as owner:
        await owner.press("3")
        await owner.type("ticket from:ida")
        assert "1 found" in owner.screen and "two tickets" in owner.screen
        await owner.type(" since:soon")
        assert "'soon' is not a date" in owner.screen
