from components.samples import Sample, quotes_private_sample, read_samples, with_sample, write_samples


def test_going_back_through_many_edited_samples_never_passes_one_for_public():
    stored = ""
    text = "My own text"
    for number in range(8):
        sample = Sample(source="notes", text=f"Secret {number}", is_private=True, replaced=text)
        stored = with_sample(stored, sample)
        text = f"{sample.text}, edited"
    while samples := read_samples(stored):
        assert quotes_private_sample(stored, text)
        text = samples[-1].replaced
        stored = write_samples(samples[:-1])
    assert text == "My own text"
