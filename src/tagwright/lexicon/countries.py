"""What the GeoNames extract lacks: continents, and the everyday names of some countries and cities."""

_CONTINENT_CODES = {
    "Africa": "AO BF BI BJ BW CD CF CG CI CM CV DJ DZ EG EH ER ET GA GH GM GN GQ GW KE KM LR LS LY MA MG ML "
    "MR MU MW MZ NA NE NG RE RW SC SD SH SL SN SO SS ST SZ TD TG TN TZ UG YT ZA ZM ZW",
    "Antarctica": "AQ BV GS HM TF",
    "Asia": "AE AF AM AZ BD BH BN BT CC CN CX GE HK ID IL IN IO IQ IR JO JP KG KH KP KR KW KZ LA LB LK MM MN "
    "MO MV MY NP OM PH PK PS QA SA SG SY TH TJ TL TM TR TW UZ VN YE",
    "Europe": "AD AL AT AX BA BE BG BY CH CY CZ DE DK EE ES FI FO FR GB GG GI GR HR HU IE IM IS IT JE LI LT "
    "LU LV MC MD ME MK MT NL NO PL PT RO RS RU SE SI SJ SK SM UA VA XK",
    "North America": "AG AI AW BB BL BM BQ BS BZ CA CR CU CW DM DO GD GL GP GT HN HT JM KN KY LC MF MQ MS MX "
    "NI PA PM PR SV SX TC TT US VC VG VI",
    "Oceania": "AS AU CK FJ FM GU KI MH MP NC NF NR NU NZ PF PG PN PW SB TK TO TV UM VU WF WS",
    "South America": "AR BO BR CL CO EC FK GF GY PE PY SR UY VE",
}
CONTINENTS = {code: continent for continent, codes in _CONTINENT_CODES.items() for code in codes.split()}

COUNTRY_NAMES = {
    "BL": "Saint Barthélemy",
    "BN": "Brunei",
    "BQ": "Caribbean Netherlands",
    "CD": "DR Congo",
    "FK": "Falkland Islands",
    "FM": "Micronesia",
    "IR": "Iran",
    "KP": "North Korea",
    "KR": "South Korea",
    "LA": "Laos",
    "LY": "Libya",
    "MD": "Moldova",
    "MK": "North Macedonia",
    "PS": "Palestine",
    "RU": "Russia",
    "SY": "Syria",
    "SZ": "Eswatini",
    "TZ": "Tanzania",
    "VA": "Vatican",
    "VG": "British Virgin Islands",
    "VI": "US Virgin Islands",
}

_OTHER_NAMES = {
    "United States": "USA, US, United States of America",
    "United Kingdom": "UK, Great Britain, Britain",
    "United Arab Emirates": "UAE",
    "New York City": "NYC",
    "Austria": "Österreich, Autriche",
    "Belgium": "België, Belgique, Belgien",
    "Brazil": "Brasil",
    "Croatia": "Hrvatska, Kroatien",
    "Czech Republic": "Czechia, Česko, Tschechien",
    "Denmark": "Danmark, Dänemark",
    "Finland": "Suomi",
    "France": "Frankreich, Francia",
    "Germany": "Deutschland, Allemagne, Alemania, Germania",
    "Greece": "Griechenland, Grèce, Grecia",
    "Hungary": "Magyarország, Ungarn",
    "Italy": "Italia, Italien, Italie",
    "Japan": "日本, Japon",
    "Netherlands": "Nederland, Holland, Niederlande",
    "Norway": "Norge, Norwegen",
    "Poland": "Polska, Polen",
    "Spain": "España, Spanien, Espagne, Spagna",
    "Sweden": "Sverige, Schweden",
    "Switzerland": "Schweiz, Suisse, Svizzera",
    "Turkey": "Türkiye, Türkei",
    "Europe": "Europa",
    "Copenhagen": "København",
    "Florence": "Firenze",
    "Köln": "Cologne",
    "Lisbon": "Lisboa",
    "Milan": "Milano",
    "Munich": "München",
    "Naples": "Napoli",
    "Prague": "Praha, Prag",
    "Rome": "Roma",
    "Venice": "Venezia",
    "Vienna": "Wien",
    "Warsaw": "Warszawa",
}
ALIASES = {other: name for name, others in _OTHER_NAMES.items() for other in others.split(", ")}
