# Model-written wordings for the demo. A slot is filled with a thing of its class, or with a
# value of its relation. `dev` gives the level of forms that train never shows, or is `never`.
- form: (AND geo:City (JOIN (R geo:capital) {Country}))
  say: ["what is the capital of {Country}?", "which city is {Country}'s capital?", "name the capital city of {Country}.", "{Country} has which city as its capital?"]
- form: (AND geo:Country (JOIN geo:capital {City}))
  say: ["{City} is the capital of which country?", "which country has {City} as its capital?", "what nation's capital is {City}?"]
- form: (AND geo:Country (JOIN geo:cities {City}))
  say: ["which country is {City} in?", "in what country does {City} lie?", "{City} is a city of which nation?", "where is {City}?"]
- form: (AND geo:City (JOIN geo:country {Country}))
  say: ["which cities are in {Country}?", "list the big cities of {Country}.", "what cities does {Country} have?"]
- form: (COUNT (AND geo:City (JOIN geo:country {Country})))
  say: ["how many cities are in {Country}?", "count the cities of {Country}.", "what is the number of cities in {Country}?"]
- form: (AND geo:Country (JOIN geo:borders {Country}))
  say: ["which countries border {Country}?", "who are the neighbours of {Country}?", "what lies next to {Country}?", "{Country} shares a border with which countries?"]
- form: (AND geo:Continent (JOIN geo:countries {Country}))
  say: ["which continent is {Country} on?", "on what continent would i find {Country}?", "{Country} is part of which continent?"]
- form: (AND geo:Country (JOIN geo:continent {Continent}))
  say: ["which countries are in {Continent}?", "list the nations of {Continent}.", "what countries make up {Continent}?"]
- form: (COUNT (AND geo:Country (JOIN geo:continent {Continent})))
  say: ["how many countries are in {Continent}?", "count the nations of {Continent}.", "{Continent} has how many countries?"]
- form: (JOIN (R geo:population) {Country})
  say: ["what is the population of {Country}?", "how populous is {Country}?", "give me {Country}'s population."]
- form: (JOIN (R geo:area) {Country})
  say: ["what is the area of {Country}?", "how large is {Country}?", "what area does {Country} cover?"]
- form: (JOIN (R geo:inhabitants) {City})
  say: ["how many inhabitants does {City} have?", "how many people live in {City}?", "what is the population of the city of {City}?"]
- form: (AND geo:City (JOIN (R geo:capital) (JOIN geo:borders {Country})))
  say: ["what are the capitals of the countries that border {Country}?", "name the capital of each neighbour of {Country}.", "which cities are capitals of countries next to {Country}?"]
- form: (AND geo:Continent (JOIN geo:countries (JOIN geo:cities {City})))
  say: ["which continent is the city of {City} on?", "the country that {City} is in belongs to which continent?"]
- form: (AND geo:Country (AND (JOIN geo:borders {Country}) (JOIN geo:borders {Country2})))
  say: ["which countries border both {Country} and {Country2}?", "what is next to {Country} and also {Country2}?"]
- form: (ARGMAX (AND geo:City (JOIN geo:country {Country})) geo:inhabitants)
  say: ["what is the biggest city in {Country}?", "which city of {Country} has the most inhabitants?"]
  count: 10
- form: (ARGMIN (AND geo:Country (JOIN geo:borders {Country})) geo:area)
  say: ["what is the smallest country that borders {Country}?", "which neighbour of {Country} has the least area?"]
  count: 10
- form: (AND geo:Country (gt geo:population {geo:population}))
  say: ["which countries have a population of more than {geo:population}?", "where is the population above {geo:population}?"]
  count: 8
- form: (AND geo:Country (le geo:area {geo:area}))
  say: ["which countries have an area of at most {geo:area}?", "list the nations no larger than {geo:area} square kilometres."]
  count: 8
- form: (AND money:Currency (JOIN (R money:currency) {Country}))
  say: ["what currency does {Country} use?", "which currency would i pay with in {Country}?", "what is the money of {Country}?"]
- form: (AND geo:Country (JOIN money:currency {Currency}))
  say: ["which countries use the {Currency}?", "where is the currency {Currency} used?", "in which countries can i pay with the {Currency}?"]
- form: (AND chem:Series (JOIN chem:elements {Element}))
  say: ["which series does {Element} belong to?", "what kind of element is {Element}?", "{Element} is in which chemical series?"]
- form: (AND chem:Element (JOIN chem:series {Series}))
  say: ["which elements are {Series}?", "list the elements among the {Series}.", "what belongs to the {Series}?"]
- form: (AND chem:Element (JOIN chem:discoveredIn {Country}))
  say: ["which elements were discovered in {Country}?", "what elements did chemists find in {Country}?", "{Country} saw the discovery of which elements?"]
- form: (AND geo:Country (JOIN (R chem:discoveredIn) {Element}))
  say: ["where was {Element} discovered?", "in which country was {Element} first found?", "which country discovered {Element}?"]
- form: (JOIN (R chem:symbol) {Element})
  say: ["what is the symbol of {Element}?", "which chemical symbol stands for {Element}?"]
- form: (JOIN (R chem:discoveryYear) {Element})
  say: ["when was {Element} discovered?", "in what year was {Element} first found?"]
- form: (AND chem:Element (JOIN chem:atomicNumber {chem:atomicNumber}))
  say: ["which element has atomic number {chem:atomicNumber}?", "{chem:atomicNumber} is the atomic number of what?"]
- form: (AND chem:Element (JOIN chem:discoveryYear {chem:discoveryYear}))
  say: ["which elements were discovered in {chem:discoveryYear}?", "what element was first found in the year {chem:discoveryYear}?"]
- form: (AND chem:Element (lt chem:discoveryYear {chem:discoveryYear}))
  say: ["which elements were discovered before {chem:discoveryYear}?", "what elements were found earlier than {chem:discoveryYear}?"]
  count: 8
- form: (AND chem:Element (ge chem:density {chem:density}))
  say: ["which elements have a density of at least {chem:density}?", "list the elements whose density is {chem:density} or more."]
  count: 8

- dev: compositional
  form: (COUNT (AND geo:Country (JOIN geo:borders {Country})))
  say: ["how many countries border {Country}?", "count the neighbours of {Country}."]
- dev: compositional
  form: (COUNT (AND chem:Element (JOIN chem:series {Series})))
  say: ["how many elements are {Series}?", "what is the number of elements among the {Series}?"]
- dev: compositional
  form: (AND money:Currency (JOIN (R money:currency) (JOIN geo:borders {Country})))
  say: ["what currency do the countries that border {Country} use?", "name the currency of each neighbour of {Country}."]
- dev: compositional
  form: (AND geo:City (JOIN (R geo:capital) (JOIN (R chem:discoveredIn) {Element})))
  say: ["what is the capital of the country where {Element} was discovered?"]
- dev: compositional
  form: (ARGMAX (AND chem:Element (JOIN chem:series {Series})) chem:density)
  say: ["which of the {Series} has the highest density?"]
  count: 4
- dev: compositional
  form: (AND geo:Country (lt geo:population {geo:population}))
  say: ["which countries have a population of less than {geo:population}?"]
  count: 4

- dev: zero-shot
  form: (AND air:Airport (JOIN air:serves {City}))
  say: ["which airport serves {City}?", "what airports does {City} have?", "name an airport for {City}."]
- dev: zero-shot
  form: (COUNT (AND air:Airport (JOIN air:serves {City})))
  say: ["how many airports serve {City}?", "count the airports of {City}."]
- dev: zero-shot
  form: (AND geo:City (JOIN (R air:serves) {Airport}))
  say: ["which city does {Airport} serve?", "{Airport} is the airport of which city?"]
- dev: zero-shot
  form: (JOIN (R air:elevation) {Airport})
  say: ["what is the elevation of {Airport}?", "how high does {Airport} lie?"]
- dev: zero-shot
  form: (AND time:TimeZone (JOIN (R time:timeZone) {City}))
  say: ["which time zone is {City} in?", "what is the time zone of {City}?"]
- dev: zero-shot
  form: (AND time:TimeZone (JOIN (R time:timeZone) (JOIN geo:country {Country})))
  say: ["which time zones are the cities of {Country} in?"]
- dev: zero-shot
  form: (JOIN (R chem:atomicWeight) {Element})
  say: ["what is the atomic weight of {Element}?", "give me {Element}'s atomic weight."]
- dev: zero-shot
  form: (ARGMIN (AND air:Airport (JOIN air:serves {City})) air:elevation)
  say: ["which airport that serves {City} has the lowest elevation?"]
  count: 4
- dev: zero-shot
  form: (AND air:Airport (gt air:elevation {air:elevation}))
  say: ["which airports have an elevation of more than {air:elevation} feet?"]
  count: 4

# These show that a count or a second step goes with any relation. None of them is in dev.
- dev: never
  form: (COUNT (AND geo:Country (JOIN money:currency {Currency})))
  say: ["how many countries use the {Currency}?", "count the users of the {Currency}.", "what is the number of countries with the {Currency}?"]
- dev: never
  form: (COUNT (AND chem:Element (JOIN chem:discoveredIn {Country})))
  say: ["how many elements were discovered in {Country}?", "what is the number of elements found in {Country}?", "count the elements from {Country}."]
- dev: never
  form: (COUNT (AND geo:Continent (JOIN geo:countries (JOIN geo:borders {Country}))))
  say: ["how many continents have countries that border {Country}?", "count the continents of the neighbours of {Country}."]
- dev: never
  form: (COUNT (AND geo:Country (JOIN geo:borders (JOIN geo:cities {City}))))
  say: ["how many countries border the country of {City}?", "count the neighbours of the country that {City} is in."]
- dev: never
  form: (COUNT (AND geo:Country (JOIN (R chem:discoveredIn) (JOIN chem:series {Series}))))
  say: ["in how many countries were the {Series} discovered?", "what is the number of countries that found {Series}?"]
- dev: never
  form: (AND money:Currency (JOIN (R money:currency) (JOIN geo:cities {City})))
  say: ["what currency does the country of {City} use?", "name the currency of the country that {City} is in."]
- dev: never
  form: (AND money:Currency (JOIN (R money:currency) (JOIN (R chem:discoveredIn) {Element})))
  say: ["what is the currency of the country where {Element} was discovered?", "which currency do the countries that found {Element} use?"]
- dev: never
  form: (AND geo:City (JOIN (R geo:capital) (JOIN money:currency {Currency})))
  say: ["what is the capital of the country where the {Currency} is used?", "name the capital of each country that uses the {Currency}."]
- dev: never
  form: (AND geo:Continent (JOIN geo:countries (JOIN geo:borders {Country})))
  say: ["what continent are the countries that border {Country} on?", "name the continent of each neighbour of {Country}."]
- dev: never
  form: (AND chem:Element (JOIN chem:discoveredIn (JOIN geo:borders {Country})))
  say: ["what elements did the countries that border {Country} discover?", "name the elements of each neighbour of {Country}."]
