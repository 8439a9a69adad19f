"""Name the pretrained models that SD2C offers, and the commit of each on the Hugging Face hub."""

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LARGER_MODEL = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TONE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

PINNED_REVISIONS = {
    ENGLISH_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LARGER_MODEL: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    TONE_MODEL: "714eb0fa89d2f80546fda750413ed43d93601a13",
}
"""SD2C's own weights are fitted to these models' outputs, which an owner's update would change."""
