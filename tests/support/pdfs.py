"""Small PDFs, and a mail that carries them."""

from email.message import EmailMessage

_FONT = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"


def pdf(*pages):
    """Each page is one line of text."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        stream = f"BT /F 12 Tf 20 700 Td ({text}) Tj ET"
        contents = f"/Resources{_FONT}/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{contents}>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body = "".join(f"{index} 0 obj\n{text}\nendobj\n" for index, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def mail_with(*files):
    message = EmailMessage()
    message["From"], message["Subject"] = "office@school.example", "Dates"
    message["Message-ID"], message["Date"] = "<dates@x>", "Thu, 04 Mar 2027 09:00:00 -0500"
    message.set_content("Please see the letter.")
    for index, file in enumerate(files):
        message.add_attachment(file, "application", "octet-stream", filename=f"{index}.pdf")
    return bytes(message)
