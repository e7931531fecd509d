from hazecast_gateway.uplink.in_flight import MAX_BATCHES, RESEND_AFTER_S, InFlightBatches


def test_the_window_is_bounded_and_forgets_what_has_no_receipt():
    window = InFlightBatches()
    for batch in range(MAX_BATCHES):
        window.add([f"{batch}a", f"{batch}b"], now_s=batch)
    window.settle({"1a"}, now_s=4)
    assert not window.has_room
    window.settle({"1b"}, now_s=RESEND_AFTER_S)
    assert window.has_room
    assert window.ids == {"2a", "2b", "3a", "3b"}
