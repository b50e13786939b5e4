"""Words that go with a kind of occasion: people write "the band" and mean the gig.

Each entry has the words that name the kind in a title, and after the colon those that go with it.
"""

from collections.abc import Iterable

from memcal_tui.freshness.gate.reading import read

_TOPICS = (
    """dinner supper lunch brunch breakfast roast potluck bbq barbecue abendessen mittagessen dîner
    déjeuner cena comida pranzo jantar almoço: restaurant table meal cook cooking chef feed eat oven
    grill essen kochen tisch wirt lokal resto manger mange restaurante mesa comer cenar""",
    "drinks beers pint pub apéro aperitivo stammtisch cañas: bar beer wine kneipe bier verre",
    """birthday party anniversary celebration geburtstag feier anniversaire fête cumpleaños fiesta
    compleanno festa: cake surprise celebrate bash guests caterer feiern torte gäste gâteau traiteur
    tarta invitados""",
    "wedding hochzeit mariage boda: bride groom ceremony reception trauung mariés novios",
    "christening baptism taufe baptême bautizo: church priest vicar kirche pfarrer église iglesia",
    """gig concert recital konzert concierto concerto: band singer tour tickets orchestra doors
    soundcheck karten billets entradas""",
    """theatre theater opera musical ballet comedy oper théâtre teatro: performance curtain matinee
    cast tickets seats vorstellung aufführung karten spectacle billets entradas""",
    "cinema movie film kino ciné cine: screening showing tickets seats vorstellung séance",
    """choir rehearsal quartet orchestra band chor probe chorale répétition coro ensayo: sing
    singing conductor practice singen dirigent""",
    """soccer football footy rugby hockey baseball basketball netball cricket volleyball match game
    fußball fútbol partido: kickoff pitch referee league coach tickets seats anpfiff trainer""",
    "tennis padel squash badminton pickleball: court racket racquet doubles schläger pista",
    "swim swimming schwimmen natation natación: pool lane schwimmbad becken piscine piscina",
    "hike hiking walk wanderung randonnée senderismo: trail trailhead summit ridge hütte sentier",
    "climbing bouldering klettern escalade: wall crag belay kletterhalle",
    "yoga pilates gym workout: instructor trainer studio kurs",
    "poker bridge: cards deal chips karten cartes cartas",
    "quiz trivia: quizmaster questions",
    """flight flug vol vuelo volo voo: airline airport itinerary plane flying departure boarding
    abflug flughafen aéroport aeropuerto""",
    "train zug tren treno: rail journey departure platform bahn fahrt gleis trajet gare",
    "ferry cruise fähre: sailing crossing boat departure überfahrt",
    "dentist dental zahnarzt dentiste dentista: teeth tooth hygienist filling zähne dents dientes",
    "vet tierarzt vétérinaire veterinario: dog cat puppy animal veterinary hund katze chien perro",
    """doctor checkup physio therapy scan arzt médecin médico: clinic surgery patient treatment
    therapist praxis behandlung cabinet consulta""",
    "haircut barber hairdresser friseur coiffeur peluquería: hair salon stylist trim haare",
    "car mot tüv werkstatt: garage mechanic vehicle fahrzeug",
    "movers moving umzug déménagement mudanza: van truck crew boxes transporter camion",
    "headshots photos photoshoot fotos: photographer pictures shoot camera fotograf",
    "talk lecture presentation keynote vortrag: speaker slides presenting stage folien",
    "podcast recording: mic episode record",
    "interview: candidate panel recruiter hiring",
    "viewing besichtigung: agent landlord tenant makler",
    "lesson class course unterricht cours clase: teacher tutor instructor lehrer professeur",
)
_RELATED: dict[str, dict[str, str]] = {}
for _topic in _TOPICS:
    _names, _others = (read(part).terms for part in _topic.split(":"))
    for _name in _names:
        _RELATED.setdefault(_name, {}).update(_others)


def related(title_terms: Iterable[str]) -> dict[str, str]:
    """As terms, each to its word."""
    return {term: word for name in title_terms for term, word in _RELATED.get(name, {}).items()}
