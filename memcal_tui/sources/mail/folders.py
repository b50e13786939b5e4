"""Which folders of an account hold mail worth reading."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from memcal_tui.errors import SourceError
from memcal_tui.sources.mail.imap_settings import ImapSettings
from memcal_tui.text import one_line

Role = Literal["sent", "discarded", "drafts", "all", "view", "plain"]

_FLAGS: dict[bytes, Role] = {
    b"\\sent": "sent",
    b"\\junk": "discarded",
    b"\\trash": "discarded",
    b"\\drafts": "drafts",
    b"\\all": "all",
    b"\\flagged": "view",
    b"\\important": "view",
}
_SENT = (
    "sent|sent items|sent mail|sent messages|gesendet|gesendete elemente|gesendete objekte|envoyés"
    "|éléments envoyés|messages envoyés|enviados|elementos enviados|itens enviados|posta inviata"
    "|verzonden|verzonden items|skickat|wysłane|отправленные|已发送|送信済み|보낸편지함"
)
_DISCARDED = (
    "junk|junk mail|junk email|junk e-mail|junk-e-mail|spam|bulk mail|spamverdacht|indésirables"
    "|courrier indésirable|correo no deseado|posta indesiderata|ongewenste e-mail|lixo eletrônico"
    "|skräppost|спам|垃圾邮件|迷惑メール|스팸편지함"
    "|trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöschte elemente|gelöscht"
    "|corbeille|éléments supprimés|papelera|elementos eliminados|cestino|prullenbak|lixeira"
    "|verwijderde items|papperskorg|kosz|корзина|удаленные|已删除|ゴミ箱|휴지통"
)
_DRAFTS = (
    "draft|drafts|entwürfe|brouillons|borradores|bozze|concepten|rascunhos|utkast"
    "|kopie robocze|черновики|草稿箱|下書き|임시보관함"
)
_NAMES: dict[str, Role] = {
    **dict.fromkeys(_SENT.split("|"), "sent"),
    **dict.fromkeys(_DISCARDED.split("|"), "discarded"),
    **dict.fromkeys(_DRAFTS.split("|"), "drafts"),
}
# By how a server greets: its folders that hold no mail, or only show other folders' mail.
_NOT_MAIL = {
    b"Microsoft Exchange": (
        "calendar|contacts|tasks|notes|journal|outbox|sync issues|kalender|kontakte|aufgaben"
        "|calendrier|tâches|calendario|contactos|tareas|contatti|attività|calendário|contatos"
    ),
    b"Proton": "labels",
}
_ROOTS = ("inbox", "[gmail]", "[google mail]")


class Folder(NamedTuple):
    name: str
    role: Role


def role_by_name(path: Sequence[str]) -> Role:
    """Only a top folder's name tells: `Novel/Drafts` is the owner's own."""
    top = path[1] if len(path) > 1 and path[0].casefold() in _ROOTS else path[0]
    return _NAMES.get(top.casefold(), "plain")


def is_named(name: str, names: Iterable[str], delimiter: str = "/") -> bool:
    """Whether the folder is one of these or lies inside one."""
    inside = (name + delimiter).casefold()
    return any(inside.startswith((other + delimiter).casefold()) for other in names)


def choose_folders(
    listing: Iterable[tuple[Sequence[bytes], bytes | None, str]],
    account: ImapSettings,
    greeting: bytes,
    *,
    gmail: bool,
) -> list[Folder]:
    """From a LIST answer. The first is where new mail is most likely; trash and junk come last."""
    folders, delimiter = [], "/"
    for flags, separator, name in listing:
        delimiter = separator.decode() if separator else delimiter
        marks = [flag.lower() for flag in flags]
        if b"\\noselect" not in marks and b"\\nonexistent" not in marks:
            path = name.split(delimiter)
            role = next((_FLAGS[mark] for mark in marks if mark in _FLAGS), role_by_name(path))
            folders.append(Folder(name, role))
    for name in account.folders:
        if not any(is_named(folder.name, [name], delimiter) for folder in folders):
            there = one_line(", ".join(folder.name for folder in folders), 300)
            raise SourceError(f"There is no folder '{name}'. Set folders to some of: {there}.")
    everything = [folder for folder in folders if folder.role == "all"]
    bins = [folder.name for folder in folders if folder.role == "discarded"]
    if account.folders:
        # Trash or junk that the owner asked for is read whole.
        chosen = [
            Folder(name, "plain" if role == "discarded" else role)
            for name, role in folders
            if is_named(name, account.folders, delimiter)
        ]
    elif gmail and everything and not is_named(everything[0].name, account.skip_folders):
        # Gmail's other folders are labels on this one, and archived mail is only here.
        chosen = everything
    else:
        unread = bins + [name for name, role in folders if role in ("drafts", "all", "view")]
        for server, names in _NOT_MAIL.items():
            unread += names.split("|") if server in greeting else []
        chosen = [folder for folder in folders if not is_named(folder.name, unread, delimiter)]
    chosen = [
        folder for folder in chosen if not is_named(folder.name, account.skip_folders, delimiter)
    ]
    if not chosen:
        raise SourceError("No folder is left to read. Check folders and skip_folders.")
    chosen.sort(key=lambda folder: (folder.name.upper() != "INBOX", folder.name))
    return chosen + [
        Folder(name, "discarded")
        for name, _ in folders
        if is_named(name, bins, delimiter)
        and not is_named(name, account.folders + account.skip_folders, delimiter)
    ]
