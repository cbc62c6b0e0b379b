from components.tabs.share import to_publish


def test_the_pick_of_a_sweep_is_offered_for_publishing_and_not_its_largest_size():
    own = ["my-500", "my-1000", "my-4000"]
    assert to_publish(own, None, ["gpt2", "my-500"]) == "my-500"
    assert to_publish(own, "my-1000", ["gpt2", "my-500"]) == "my-1000"
    assert to_publish(own, "my-removed", ["gpt2"]) == "my-4000"
    assert to_publish([], None, ["gpt2"]) is None
