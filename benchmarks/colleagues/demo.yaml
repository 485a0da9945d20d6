# Questions on the demo graph, as colleagues would type them. benchmarks/colleagues.py asks them.
# The questions and their labels are model-written. They are a test set: never train on them.
#
# `form` is the gold form, `also` lists others that a fair reader would accept, and `decline` marks
# a question that the graph cannot answer. `names` are the relations that give a thing's name.
names: [rdfs:label]
questions:
- kind: plain
  question: iata code for kotoka international airport
  form: (JOIN (R air:code) id:airport_ACC)
- kind: plain
  question: What's the density of osmium?
  form: (JOIN (R chem:density) id:element_Os)
- kind: plain
  question: which element is Sb
  form: (JOIN chem:symbol "Sb")
- kind: plain
  question: whats the highest airport we have
  form: (ARGMAX air:Airport air:elevation)
- kind: plain
  question: Which country is the airport with the code NBO in?
  form: (JOIN (R geo:country) (JOIN (R air:serves) (JOIN air:code "NBO")))
- kind: plain
  question: cities in the Europe/Berlin time zone
  form: (JOIN time:timeZone id:timezone_Europe_Berlin)
- kind: plain
  question: I'm making a slide on the halogens, can you give me each one with its symbol and atomic number?
  form: (TABLE (JOIN chem:series id:series_6) IT chem:symbol chem:atomicNumber)
  also:
  - (TABLE (JOIN chem:series id:series_6) chem:symbol chem:atomicNumber)
- kind: plain
  question: which country has the most neighbours?
  form: (ARGMAX geo:Country (COUNT (JOIN geo:borders IT)))
- kind: plain
  question: airports in colombia
  form: (JOIN air:serves (JOIN geo:country id:country_CO))
- kind: plain
  question: how many countries are on the euro
  form: (COUNT (JOIN money:currency id:currency_EUR))

- kind: none
  question: which noble gases were discovered in japan?
  form: (AND (JOIN chem:series id:series_2) (JOIN chem:discoveredIn id:country_JP))
- kind: none
  question: south american countries that use the euro
  form: (AND (JOIN geo:continent id:continent_SA) (JOIN money:currency id:currency_EUR))
- kind: none
  question: Which Australian cities have more than 10 million inhabitants?
  form: (AND (JOIN geo:country id:country_AU) (gt geo:inhabitants 10000000))
- kind: none
  question: what african countries share a border with germany
  form: (AND (JOIN geo:continent id:continent_AF) (JOIN geo:borders id:country_DE))
- kind: none
  question: how many halogens were discovered after 2015?
  form: (COUNT (AND (JOIN chem:series id:series_6) (AFTER chem:discoveryYear 2015)))

- kind: not
  question: european countries that don't use the euro
  form: (MINUS (JOIN geo:continent id:continent_EU) (JOIN money:currency id:currency_EUR))
- kind: not
  question: Which countries have no neighbours at all?
  form: (MINUS geo:Country (JOIN geo:borders geo:Country))
- kind: not
  question: which cities in japan aren't served by an airport
  form: (MINUS (JOIN geo:country id:country_JP) (JOIN (R air:serves) air:Airport))
- kind: not
  question: all the noble gases except helium
  form: (MINUS (JOIN chem:series id:series_2) id:element_He)
- kind: not
  question: How many countries in South America do not border Brazil?
  form: (COUNT (MINUS (JOIN geo:continent id:continent_SA) (JOIN geo:borders id:country_BR)))
  also:
  - (COUNT (MINUS (MINUS (JOIN geo:continent id:continent_SA) id:country_BR) (JOIN geo:borders id:country_BR)))

- kind: or
  question: cities in spain or italy
  form: (OR (JOIN geo:country id:country_ES) (JOIN geo:country id:country_IT))
- kind: or
  question: Which elements are either halogens or noble gases?
  form: (OR (JOIN chem:series id:series_6) (JOIN chem:series id:series_2))
- kind: or
  question: how many countries border france or germany
  form: (COUNT (OR (JOIN geo:borders id:country_FR) (JOIN geo:borders id:country_DE)))
- kind: or
  question: i can fly into either milan or rome, which airports are there?
  form: (OR (JOIN air:serves id:city_3173435) (JOIN air:serves id:city_3169070))
- kind: or
  question: countries with a population over 200 million or an area over 5 million
  form: (OR (gt geo:population 200000000) (gt geo:area 5000000))

- kind: yes or no
  question: does poland use the euro?
  form: (ASK (AND id:country_PL (JOIN money:currency id:currency_EUR)))
- kind: yes or no
  question: Is Canberra the capital of Australia?
  form: (ASK (AND id:country_AU (JOIN geo:capital id:city_2172517)))
- kind: yes or no
  question: do chile and brazil share a border
  form: (ASK (AND id:country_CL (JOIN geo:borders id:country_BR)))
- kind: yes or no
  question: is tungsten a transition metal
  form: (ASK (AND id:element_W (JOIN chem:series id:series_8)))
- kind: yes or no
  question: Quick check, was radium discovered before 1900?
  form: (ASK (AND id:element_Ra (BEFORE chem:discoveryYear 1900)))

- kind: totals
  question: total population of all the countries in africa
  form: (SUM (JOIN geo:continent id:continent_AF) geo:population)
- kind: totals
  question: What is the average density of the lanthanides?
  form: (AVG (JOIN chem:series id:series_9) chem:density)
- kind: totals
  question: if you add up the area of every country bordering austria what do you get
  form: (SUM (JOIN geo:borders id:country_AT) geo:area)
- kind: totals
  question: number of countries per continent
  form: (TABLE geo:Continent IT (COUNT (JOIN geo:continent IT)))
- kind: totals
  question: avg airport elevation?
  form: (AVG air:Airport air:elevation)

- kind: top N
  question: top 5 countries by population
  form: (FIRST 5 (DESC geo:Country geo:population))
- kind: top N
  question: What are the three largest countries in Africa by area?
  form: (FIRST 3 (DESC (JOIN geo:continent id:continent_AF) geo:area))
- kind: top N
  question: 4 least dense transition metals, with their density
  form: (TABLE (FIRST 4 (ASC (JOIN chem:series id:series_8) chem:density)) IT chem:density)
- kind: top N
  question: show me the ten biggest cities in india
  form: (FIRST 10 (DESC (JOIN geo:country id:country_IN) geo:inhabitants))
- kind: top N
  question: which 2 countries have the most cities?
  form: (FIRST 2 (DESC geo:Country (COUNT (JOIN geo:country IT))))

- kind: between
  question: elements discovered between 1850 and 1870
  form: (AND (AFTER chem:discoveryYear 1849) (BEFORE chem:discoveryYear 1871))
- kind: between
  question: Which countries have a population between 40 and 50 million?
  form: (AND (ge geo:population 40000000) (le geo:population 50000000))
- kind: between
  question: list the elements with atomic numbers from 21 to 30
  form: (AND (ge chem:atomicNumber 21) (le chem:atomicNumber 30))
- kind: between
  question: how many airports have an elevation between 3000 and 4000?
  form: (COUNT (AND (ge air:elevation 3000) (le air:elevation 4000)))
- kind: between
  question: european countries with an area of 100,000-200,000 sq km
  form: (AND (JOIN geo:continent id:continent_EU) (AND (ge geo:area 100000) (le geo:area 200000)))

- kind: 500k
  question: capital cities with fewer than 100k people
  form: (AND (JOIN (R geo:capital) geo:Country) (lt geo:inhabitants 100000))
- kind: 500k
  question: Which cities have over 15M inhabitants?
  form: (gt geo:inhabitants 15000000)
- kind: 500k
  question: african airports above 5k feet
  form: (AND (JOIN air:serves (JOIN geo:country (JOIN geo:continent id:continent_AF))) (gt air:elevation 5000))
- kind: 500k
  question: how many cities in china have more than 2.5m inhabitants
  form: (COUNT (AND (JOIN geo:country id:country_CN) (gt geo:inhabitants 2500000)))
- kind: 500k
  question: how many countries have an area over 500k?
  form: (COUNT (gt geo:area 500000))

- kind: compared with another thing
  question: which countries have a bigger area than india
  form: (gt geo:area (JOIN (R geo:area) id:country_IN))
- kind: compared with another thing
  question: Which transition metals are denser than gold?
  form: (AND (JOIN chem:series id:series_8) (gt chem:density (JOIN (R chem:density) id:element_Au)))
- kind: compared with another thing
  question: japanese cities with more inhabitants than kyoto
  form: (AND (JOIN geo:country id:country_JP) (gt geo:inhabitants (JOIN (R geo:inhabitants) id:city_1857910)))
- kind: compared with another thing
  question: how many elements were discovered earlier than oxygen?
  form: (COUNT (lt chem:discoveryYear (JOIN (R chem:discoveryYear) id:element_O)))
- kind: compared with another thing
  question: who has the larger population, Vietnam or Egypt?
  form: (ARGMAX (OR id:country_VN id:country_EG) geo:population)

- kind: namesakes
  question: airport code for Hyderabad, Pakistan
  form: (JOIN (R air:code) (JOIN air:serves id:city_1176734))
- kind: namesakes
  question: i'm flying to the indian hyderabad next week, how high up are its airports?
  form: (JOIN (R air:elevation) (JOIN air:serves id:city_1269843))
  also:
  - (TABLE (JOIN air:serves id:city_1269843) IT air:elevation)
- kind: namesakes
  question: how many cities are smaller than luxembourg (the city)
  form: (COUNT (lt geo:inhabitants (JOIN (R geo:inhabitants) id:city_2960316)))
- kind: namesakes
  question: What's the code for Columbus Municipal Airport?
  decline: true
- kind: namesakes
  question: does hyderabad have more than 5 million inhabitants
  decline: true

- kind: unknown names
  question: how dense is vibranium
  decline: true
- kind: unknown names
  question: Which cities in Germany are bigger than Heidelberg?
  decline: true
- kind: unknown names
  question: does ruritania use the euro?
  decline: true
- kind: unknown names
  question: airport code for Innsbruck
  decline: true
- kind: unknown names
  question: total area of the countries in Gondwana
  decline: true

- kind: unknown properties
  question: what's the gdp of brazil
  decline: true
- kind: unknown properties
  question: What is the melting point of copper?
  decline: true
- kind: unknown properties
  question: who is the mayor of chicago?
  decline: true
- kind: unknown properties
  question: which airports have more than 3 runways
  decline: true
- kind: unknown properties
  question: french speaking countries in africa
  decline: true

- kind: small talk
  question: hi there
  decline: true
- kind: small talk
  question: Thanks, that's really helpful!
  decline: true
- kind: small talk
  question: who made you?
  decline: true
- kind: small talk
  question: tell me a joke
  decline: true
- kind: small talk
  question: where should we go for lunch today
  decline: true
