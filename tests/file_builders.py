"""Build the content of files as other programs write them."""

import io
import zipfile

import openpyxl


def save_to_bytes(document):
    """Return the file that an openpyxl workbook or a python-docx document saves."""
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def make_workbook(**rows_by_sheet):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in rows_by_sheet.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def make_xlsx(**rows_by_sheet):
    return save_to_bytes(make_workbook(**rows_by_sheet))


def make_csv(rows):
    """Join the cells with commas, without quoting any."""
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def make_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def save_static_encoder(folder, words):
    """Save a sentence encoder that gives each word an axis. The first stands for unknown ones."""
    import numpy as np
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {word: index for index, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=words[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    static = StaticEmbedding(tokenizer, np.eye(len(words), dtype=np.float32))
    SentenceTransformer(modules=[static], device="cpu").save(str(folder), create_model_card=False)
