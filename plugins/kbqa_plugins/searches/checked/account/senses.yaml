# What the words of schemas commonly mean. Model-written.
# A line is one sense: the nouns that name it, and after `|` other words that speak of it.
# Nouns of different lines never stand for each other, however alike their vectors are.
# `_` joins the words of one term.

amounts:
- price cost fee fare charge msrp tuition rate rent | cheap expensive costly pricey dear affordable pay spend worth money priced
- salary pay wage income earnings compensation remuneration | earn paid rich money make
- revenue turnover sales gross takings earnings income box_office receipts | earn make sell money successful grossing
- profit margin | profitable money
- budget funding | spend expensive cheap money cost
- amount sum value total | pay spend money big large small expensive cheap worth payment
- balance | money rich
- discount reduction rebate |
- tax vat duty |
- freight shipping_cost postage | ship expensive cheap
- weight mass | heavy light weigh
- height stature | tall short high low
- elevation altitude height | high low tall
- length | long short size
- width breadth | wide narrow broad size
- depth | deep shallow
- area surface size surface_area acreage | big large small cover land territory
- size volume | big large small
- population inhabitants residents | populous populate people live citizen big large small size
- capacity seats occupancy | hold seat fit accommodate big large small size people
- duration runtime length running_time minutes seconds milliseconds hours time | long short last
- pages | long short thick length
- distance mileage | far near close long short
- speed velocity | fast slow quick
- temperature | hot cold warm cool
- rating score stars grade mark | good bad rate popular
- points score | score
- rank ranking position place standing | good bad
- age | old young elder year_old aged
- power horsepower strength | powerful strong weak
- quantity units count qty | sell order buy many
- stock inventory units_in_stock | left
- enrollment enrolment | student enrol enroll big large small size
- attendance audience | attend people
- latitude lat | north south northern southern location coordinate
- longitude lon lng | east west eastern western location coordinate
- percentage percent pct share proportion ratio |
- wins victories | win
- losses defeats | lose

times:
- birth birthday birthdate dob | born bear old young
- death | die dead deceased
- founding foundation establishment inception | found establish form create build open start old new
- release publication premiere debut | publish release launch air come new old
- start beginning | start begin open commence from
- end finish | end finish close complete until
- hire hiring | hire join employ recruit start
- deadline due required | require due
- year season |
- month |
- day weekday |
- date time timestamp datetime | day year month

places:
- city town municipality | location place locate live base reside
- country nation nationality citizenship | location place locate live base reside origin citizen
- state province | location place locate live base reside
- county | location place locate
- region area territory zone district | location place locate
- continent | location place locate
- address street | location place locate live base reside
- postcode postal_code zip zip_code zipcode |
- location place site venue | locate hold base city
- hometown birthplace | town city born come
- headquarters head_office hq | base locate location
- capital |
- origin source departure | depart leave originate from
- destination arrival | arrive land to
- room |
- building |

people:
- person people individual human |
- employee staff worker personnel staff_member | person people employ work hire
- customer client buyer shopper purchaser | person people buy
- supplier vendor seller provider | supply sell provide deliver
- manufacturer maker producer brand make | make produce manufacture build
- manager boss supervisor superior reports_to | report manage supervise
- leader head chief chair | lead run
- author writer | write person
- director | direct person
- actor actress cast performer star | act play star appear person
- artist singer musician vocalist performer | sing perform person
- owner proprietor | own person
- founder | found person
- teacher instructor lecturer professor tutor faculty | teach person
- student pupil learner | study person people
- player athlete competitor participant contestant sportsman | play compete person people
- coach trainer | person
- doctor physician | person
- patient | person people
- user account | person people
- winner champion | win
- publisher | publish release
- spouse wife husband | marry
- child kid |
- parent |

details:
- id identifier identification identity number no code key |
- name title label |
- first_name given_name forename fname |
- last_name surname family_name lname |
- phone telephone tel mobile cell cellphone | call contact
- fax | contact
- email e_mail mail | contact address
- website homepage url home_page web_page link site |
- description summary overview details notes comment remarks synopsis | describe
- gender sex | male female man woman
- job occupation profession role position title career work |
- category type kind class genre sort classification style |
- status state condition |
- colour color |
- language tongue | speak write
- currency | money
- religion faith |
- abbreviation acronym code |

things:
- film movie picture motion_picture |
- product item article goods merchandise |
- company firm business enterprise corporation organization organisation |
- department division |
- school college university institution campus |
- course class module |
- song track tune |
- book novel title publication |
- car vehicle automobile auto |
- aircraft plane airplane aeroplane |
- ship boat vessel |
- shop store outlet |
- order purchase sale transaction | buy
- payment transaction | pay
- team club side squad |
- game match video_game |
- award prize honour honor | win
- paper article publication |
- apartment flat |
- disease illness |
