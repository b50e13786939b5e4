"""What searching keeps beside the full-text index."""

from sqlmodel import Field, SQLModel

from memcal_tui.store.tables import KEY_ONLY


class VocabularyRow(SQLModel, table=True):
    __tablename__ = "vocabulary"
    __table_args__ = (KEY_ONLY,)

    word: str = Field(primary_key=True)


class PunctuationRow(SQLModel, table=True):
    """Some message in this block of ids has, or had, this sign or pair of signs."""

    __tablename__ = "punctuation"
    __table_args__ = (KEY_ONLY,)

    signs: str = Field(primary_key=True)
    block: int = Field(primary_key=True)


class SourceSizeRow(SQLModel, table=True):
    __tablename__ = "source_sizes"

    source_id: int = Field(primary_key=True)
    messages: int


class NumberSpellingRow(SQLModel, table=True):
    __tablename__ = "number_spellings"
    __table_args__ = (KEY_ONLY,)

    number: str = Field(primary_key=True)
    region: str = Field(primary_key=True)
    spelling: str = Field(primary_key=True, index=True)
