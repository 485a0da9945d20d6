# Small made-up worlds to generate questions on. Model-written.
# A class:  words for it ; its kind of name ; its attributes [; the class above it]
# A link:   subject, `>` for one object or `>>` for several, object ; labels ; labels of the inverse ;
#           verbs of the subject ; verbs of the object ; nouns for the object ; nouns for the subject ;
#           prepositions before the object ; prepositions before the subject [; questions for the object]

library:
  classes: ["book|novel ; title ; pages price published rating genre language code available", "author|writer ; person ; born died country gender email", "publisher|publishing house ; firm ; founded city website", "prize|award ; award ; founded amount"]
  links:
    - "book >> author ; author|written by|creator ; wrote|author of|works ; was written by ; write/wrote|author/authored ; author|writer ; book|work ; by ; of"
    - "book > publisher ; publisher|published by ; publishes|titles ; was published by ; publish/published ; publisher ; title ; from ; of"
    - "author >> prize ; award|won|award received ; winner|awarded to ; win/won|receive/received ; was won by|go/went to ; prize|award ; winner ; with ; of"
    - "author >> author ; influenced by ; influenced ; was influenced by ; influence/influenced|inspire/inspired ; influence ; follower ; ;"
cinema:
  classes: ["film|movie ; title ; duration released budget revenue rating genre language", "person ; person ; born country gender height", "actor ; person ; retired ; person", "director|filmmaker ; person ; ; person", "studio ; firm ; founded city"]
  links:
    - "film > director ; director|directed by ; directed|films ; was directed by ; direct/directed|make/made ; director ; film ; by ; of"
    - "film >> actor ; starring|cast|actor ; acted in|appears in ; star|feature ; act/acted in|play/played in|appear in|star/starred in ; cast member|star ; film|movie ; with ; in|of"
    - "film > studio ; studio|produced by|production company ; produced ; was produced by ; produce/produced ; studio|producer ; production ; from ; behind"
    - "film > film ; sequel of|follows ; sequel ; follow ; be followed by ; predecessor ; sequel ; ;"
atlas:
  classes: ["country|nation ; place ; population area density spoken landlocked founded", "city|town ; place ; town_size elevation founded", "river ; place ; length", "mountain|peak ; place ; elevation", "continent ; place ; area"]
  links:
    - "city > country ; country|located in|in country ; cities|has city ; be in|be located in|lie in ; have|contain ; country ; city ; in|of ; with|of ; where is {}"
    - "country > city ; capital|capital city|seat of government ; capital of ; have the capital ; be the capital of ; capital|capital city ; ; ;"
    - "country >> country ; borders|neighbour|adjacent to|shares border with ; = ; border|be next to|neighbor|be adjacent to|surround|adjoin ; ; neighbor|neighbour|neighboring country ; ; next to|around|bordering ;"
    - "river >> country ; flows through|crosses|passes through|country ; rivers|has river ; flow through|run through|cross|pass through|go through|traverse|be in ; have|be crossed by ; ; river ; in|through ; with ; where is {}"
    - "mountain > country ; located in|country ; mountains ; be in|be located in ; have ; country ; mountain ; in|of ; with ; where is {}"
    - "country > continent ; continent|part of|on continent ; countries ; be in|be on|belong to ; contain|include ; continent ; country ; in|of ; of ; where is {}"
regions:
  classes: ["province|region ; place ; population area density climate code", "town|city ; place ; town_size founded", "lake ; place ; area depth", "park|national park ; place ; area visitors founded", "hill|summit ; place ; elevation", "road|highway ; code ; length"]
  links:
    - "town > province ; province|located in|is in|region ; towns|contains ; be in|be located in ; have|contain ; province ; town ; in|of ; with ; where is {}"
    - "province > town ; seat|capital|administrative centre ; seat of ; be governed from ; be the capital of|be the seat of ; capital|seat ; ; ;"
    - "province >> province ; adjoins|borders|next to|neighbours ; = ; border|adjoin|touch|be next to ; ; neighbour|neighbor|adjacent province ; ; next to|beside ;"
    - "lake >> province ; located in|lies in|province ; lakes ; be in|lie in ; have ; ; lake ; in|of ; with ; where is {}"
    - "park > province ; located in|province ; parks ; be in ; have ; province ; park ; in ; with ; where is {}"
    - "province > hill ; highest point|top|summit ; highest point of ; peak at ; be the highest point of ; highest point|high point ; ; ;"
    - "road >> province ; passes through|crosses|serves ; roads ; pass through|run through|cross ; be crossed by|have ; ; road ; through|in ; along"
islands:
  classes: ["island ; place ; area population climate", "sea|ocean ; place ; area depth", "port|harbour ; place ; town_size", "volcano ; place ; elevation active", "ferry|ship ; pet ; capacity speed built length"]
  links:
    - "island > sea ; located in|sea ; islands ; be in|lie in ; contain|surround ; sea ; island ; in ; around ; where is {}"
    - "port > island ; located in|island ; ports ; be on ; have ; island ; port ; on|of ; with ; where is {}"
    - "volcano > island ; located in|island ; volcanoes ; be on ; have ; island ; volcano ; on|of ; with ; where is {}"
    - "ferry >> port ; calls at|serves|stops at ; served by ; call at|stop at|serve ; be served by ; stop ; ferry ; to ; on"
    - "sea >> sea ; connected to|adjoins ; = ; connect to|adjoin|be next to ; ; neighbour ; ; next to ;"
office:
  classes: ["employee|staff member|person|worker ; person ; salary hired age job email phone remote gender", "team|unit ; topic ; budget founded", "office|site ; place ; capacity address country", "project ; pet ; budget due status", "skill ; topic ; difficulty"]
  links:
    - "employee > team ; team|works in|belongs to|assigned to ; members|staff|has member ; work in|be in|belong to|work for ; include|employ ; team ; member ; in|from|of ; of ; where does {} work"
    - "employee > employee ; reports to|supervisor|boss|line manager ; supervises|direct reports|manages ; report to|work under|be managed by ; supervise|manage ; boss|supervisor|manager ; direct report|subordinate ; under ;"
    - "team > employee ; head|led by|leader ; leads|head of ; be led by|be run by ; lead|run|head|be in charge of ; head|leader ; ; ;"
    - "employee >> project ; works on|project ; contributors|staffed by ; work on|be assigned to ; involve ; project ; contributor ; on ; of"
    - "team > office ; office|located at|based in ; hosts ; be based in|sit in ; host ; office|location ; team ; in|at ; of ; where is {}"
    - "employee >> skill ; skill|knows|competence ; held by ; know|be good at|be trained in ; be known by ; skill ; specialist ; with ; of"
store:
  classes: ["product|item|article ; goods ; price weight width stock colour material kind_of_goods rating code available", "brand|maker ; firm ; founded country website", "customer|client|buyer ; person ; city email phone age", "order|purchase ; code ; dated amount status paid", "warehouse|depot ; place ; floor_area"]
  links:
    - "product > brand ; brand|made by|manufacturer ; makes|products ; be made by ; make|manufacture|produce ; brand|maker|manufacturer ; product ; by|from ; of"
    - "order > customer ; customer|placed by|ordered by ; orders|placed ; was placed by ; place/placed|make/made ; customer|buyer ; order ; by|from|of ; of"
    - "order >> product ; item|contains|includes ; ordered in|part of ; contain|include ; be in|was ordered in ; item ; order ; with|for ; in"
    - "product >> warehouse ; stored in|warehouse|stocked at ; stocks|holds ; be stored in|be kept in ; stock|hold|store ; warehouse ; ; in|at ; with ; where is {} stored"
campus:
  classes: ["person ; person ; email born gender", "student ; person ; age ; person", "lecturer|professor|teacher ; person ; salary hired ; person", "course|class|module ; topic ; credits code difficulty language", "faculty|school ; topic ; budget founded", "room|hall ; code ; capacity floor_area"]
  links:
    - "course > lecturer ; taught by|instructor|lecturer ; teaches|teacher of ; be taught by ; teach|give ; teacher|instructor ; course ; by ; of"
    - "student >> course ; takes|enrolled in|attends ; students|attended by ; take|attend|be enrolled in ; be taken by ; course ; participant|student ; in ; of"
    - "course >> course ; prerequisite|requires|depends on ; required for ; require|depend on|build on ; be required for|be needed for ; prerequisite|requirement ; follow-up ; ;"
    - "lecturer > faculty ; faculty|works for|affiliation ; staff ; work for|belong to|be in ; employ ; faculty ; member ; in|from|at ; of"
    - "student > lecturer ; advisor|supervised by ; advises ; be advised by|be supervised by ; advise|supervise ; advisor|supervisor ; advisee ; ;"
    - "course > room ; room|held in|venue ; hosts ; be held in|take place in|meet in ; host ; room|venue ; ; in ; for ; where is {} held"
research:
  classes: ["paper|article|publication ; title ; published citations pages field", "researcher|scientist|author ; person ; country email born", "journal ; title ; founded rating", "institute|university ; firm ; city founded staff", "dataset ; pet ; downloads licence released"]
  links:
    - "paper >> researcher ; author|creator|authored by ; authored|publications ; was written by ; write/wrote|publish/published|author/authored ; author ; paper|publication ; by ; of"
    - "paper >> paper ; cites|references ; cited by ; cite|refer to ; be cited by ; reference ; ; ;"
    - "paper > journal ; published in|journal|venue ; articles ; was published in|appear/appeared in ; publish/published ; journal|venue ; article ; in ; of ; where was {} published"
    - "researcher > institute ; affiliation|works at|employer ; members|employs ; work at|be affiliated with ; employ ; affiliation|employer ; member ; at|from ; of ; where does {} work"
    - "paper >> dataset ; uses|evaluated on ; used in ; use|be evaluated on ; be used in|be used by ; dataset ; ; on|with ; in"
football:
  classes: ["player|footballer ; person ; born height goals salary position country retired", "club|team ; firm ; founded budget colour", "stadium|ground ; place ; capacity built city", "league ; award ; founded country", "coach|trainer ; person ; age"]
  links:
    - "player > club ; plays for|team|club ; squad|players ; play for|be on ; have|field ; club|team ; player ; at|of|from ; of"
    - "club > stadium ; home ground|stadium|plays at ; home of|tenant ; play at|play in ; be the home of|host ; stadium|home ground ; tenant ; at ; of ; where does {} play"
    - "club > league ; league|competes in ; teams ; play in|compete in|be in ; include ; league ; team ; in|of ; of"
    - "club > coach ; coach|coached by ; coaches ; be coached by ; coach|train ; coach ; ; ; of"
    - "club >> club ; rival|rival of ; = ; be a rival of|rival ; ; rival ; ; ;"
music:
  classes: ["song|track ; title ; duration views released music", "album|record ; title ; released price rating", "band|group|artist ; firm ; founded country active", "musician ; person ; born gender", "instrument ; topic ; weight", "label|record label ; firm ; city"]
  links:
    - "song > album ; on album|album|part of ; tracks|has track ; be on|appear on ; contain|include ; album ; track ; on|from ; with"
    - "album > band ; artist|by artist|recorded by ; albums|recorded ; was recorded by|be by ; record/recorded|release/released|make/made ; artist ; album ; by ; of|behind"
    - "musician >> band ; member of|plays in ; members ; play in|be a member of|be in ; include ; band ; member ; in|of|from ; of"
    - "musician >> instrument ; plays|instrument ; played by ; play ; be played by ; instrument ; player ; on ; of"
    - "band > label ; label|signed to ; roster ; be signed to|be on ; sign/signed ; label ; act ; on ; of"
kitchen:
  classes: ["recipe|dish|meal ; goods ; duration calories rating cuisine kind_of_dish vegan difficulty", "ingredient ; topic ; price calories", "chef|cook ; person ; country age", "restaurant ; firm ; city rating capacity phone address founded", "allergen ; topic ;"]
  links:
    - "recipe >> ingredient ; ingredient|contains|uses ; used in ; contain|use|need|call for ; be used in|go into ; ingredient ; ; with ; in|for ; what is in {}|what do i need for {}"
    - "recipe > chef ; created by|chef|author ; recipes|created ; was created by ; create/created|invent/invented ; creator ; recipe ; by ; behind"
    - "restaurant >> recipe ; serves|menu item|offers ; served at ; serve|offer ; be served at ; menu item ; ; with ; at|from"
    - "chef > restaurant ; works at|employer ; chefs|employs ; work at|cook at ; employ ; restaurant|employer ; chef ; at|of ; of ; where does {} work"
    - "ingredient >> allergen ; allergen|may contain ; found in ; contain ; be found in ; allergen ; ; with ; in"
clinic:
  classes: ["patient ; person ; age weight gender born phone city", "doctor|physician ; person ; speciality salary hired email", "drug|medicine|medication ; pet ; dose price released", "disease|condition|illness ; topic ; risk code", "ward ; place ; capacity", "symptom ; topic ;"]
  links:
    - "patient > doctor ; treated by|doctor|physician ; treats|patients ; be treated by|see ; treat|look after ; doctor ; patient ; of ; of"
    - "patient >> disease ; diagnosis|diagnosed with|suffers from ; affects ; have|suffer from|was diagnosed with ; affect ; diagnosis|condition ; sufferer ; with ; of"
    - "drug >> disease ; treats|indicated for|indication ; treatment|treated with ; treat|be used for|help with ; be treated with ; indication ; treatment ; for|against ; treated with"
    - "drug >> drug ; interacts with ; = ; interact with|clash with ; ; interaction ; ; ;"
    - "disease >> symptom ; symptom|causes ; symptom of ; cause|come with ; be a symptom of|be caused by ; symptom|sign ; cause ; with ; of"
    - "patient > ward ; ward|admitted to ; occupants ; be in|was admitted to ; house ; ward ; patient ; in|on ; of ; where is {}"
flights:
  classes: ["flight ; code ; duration fee distance held status", "airport ; place ; elevation visitors code city built", "airline|carrier ; firm ; founded country staff", "aircraft|plane ; code ; capacity speed length"]
  links:
    - "flight > airport ; origin|departs from|from ; departures ; leave from|depart from|start at ; be the origin of ; origin|departure airport ; departure ; from|out of ;"
    - "flight > airport ; destination|arrives at|to ; arrivals ; go to|arrive at|fly to|land at ; be the destination of ; destination ; arrival ; to|into ;"
    - "flight > airline ; operated by|airline|carrier ; operates ; be operated by ; operate|run|fly ; airline|operator ; flight ; by|with ; of"
    - "flight > aircraft ; aircraft|equipment|flown with ; used on ; use|be flown with ; be used on|fly ; aircraft|plane ; flight ; on ; for"
    - "airline > airport ; hub|based at ; hub of ; be based at ; be the hub of ; hub|base ; ; at ;"
software:
  classes: ["package|library ; pet ; downloads released licence deprecated rating website", "developer|maintainer|person ; person ; email country", "bug|ticket|issue ; code ; dated priority status", "programming language|language ; pet ; released", "server|host|machine ; code ; reliability active city"]
  links:
    - "package >> package ; depends on|dependency|requires ; required by|dependents ; depend on|need|require|use ; be used by|be required by ; dependency ; dependent ; ;"
    - "package >> developer ; maintainer|maintained by|owner ; maintains ; be maintained by ; maintain|own|look after ; maintainer|owner ; package ; by ; of"
    - "bug > package ; affects|component|filed against ; bugs ; affect|was filed against ; have|be affected by ; component ; bug ; in|for|against ; with"
    - "bug > developer ; assignee|assigned to ; assigned ; be assigned to ; work on|handle ; assignee ; ticket ; for ; on"
    - "bug > developer ; reporter|reported by ; reported ; was reported by ; report/reported|file/filed ; reporter ; report ; from ;"
    - "package > programming language ; written in|language ; used for ; be written in ; be used for ; language ; ; in ; of"
    - "server >> package ; runs|installed ; installed on ; run|have ; run on|be installed on ; ; ; with ; on"
wildlife:
  classes: ["animal|species|creature ; pet ; weight lifespan speed length kind_of_animal endangered colour", "habitat ; topic ; area climate temperature", "zoo ; firm ; visitors founded city area", "plant ; pet ; height lifespan", "keeper ; person ; hired age"]
  links:
    - "animal >> habitat ; lives in|habitat|found in ; inhabitants|home to ; live in|be found in|inhabit ; be home to ; habitat ; inhabitant ; in|of|from ; of ; where does {} live"
    - "animal >> animal ; preys on|eats|hunts ; eaten by|predator ; eat|hunt|prey on ; be eaten by|be hunted by ; prey ; predator ; ;"
    - "zoo >> animal ; keeps|houses|exhibits ; kept at ; keep|have|house ; be kept at|live at ; ; ; with ; at|in"
    - "plant >> habitat ; grows in|habitat ; flora ; grow in ; support ; habitat ; plant ; in|of ; with ; where does {} grow"
    - "keeper > zoo ; works at|employer ; staff ; work at ; employ ; employer ; keeper ; at|of ; of"
space:
  classes: ["body|object ; place ; diameter weight temperature discovered distance", "planet ; place ; density ; body", "moon|satellite ; place ; ; body", "star ; place ; colour ; body", "mission|probe ; pet ; released budget status", "astronomer ; person ; born died country", "agency ; firm ; founded budget"]
  links:
    - "moon > planet ; orbits|satellite of ; moons|has satellite ; orbit|circle|go around ; have|be orbited by ; planet ; moon ; of|around ; with"
    - "planet > star ; orbits|host star ; planets ; orbit ; have|be orbited by ; star ; planet ; around|of ; with"
    - "body > astronomer ; discovered by|discoverer ; discovered ; was discovered by|was found by ; discover/discovered|find/found ; discoverer ; discovery ; ;"
    - "mission >> planet ; target|visited|destination ; visited by ; visit/visited|go/went to ; was visited by ; target|destination ; mission ; to ; of"
    - "mission > agency ; operator|launched by ; missions ; was launched by|be run by ; launch/launched|run ; operator ; mission ; by|of ; behind"
family:
  classes: ["person ; person ; born died gender job height", "place|town ; place ; town_size country", "school|college ; firm ; founded", "company|employer|firm ; firm ; industry staff"]
  links:
    - "person >> person ; parent|has parent|child of ; child|children|parent of ; be a child of|descend from ; be a parent of ; parent ; child|kid ; ;"
    - "person > person ; spouse|married to|partner ; = ; be married to|marry/married ; ; spouse|partner ; ; ;"
    - "person >> person ; knows|friend|friend of ; = ; know|be friends with ; ; friend|acquaintance ; ; ;"
    - "person > place ; birth place|born in|place of birth ; birthplace of ; was born in|come from ; be the birthplace of ; birthplace|place of birth|hometown ; native ; from ; ; where was {} born|where is {} from"
    - "person > place ; lives in|residence|home ; residents ; live in|reside in ; be home to ; residence|home ; resident ; in ; ; where does {} live"
    - "person >> school ; alumni of|studied at|educated at ; alumni ; study/studied at|go/went to|attend/attended ; educate/educated ; school|alma mater ; graduate ; from ; of ; where did {} study"
    - "person > company ; works for|employer ; employees ; work for|work at ; employ ; employer ; employee ; at ; of ; where does {} work"
gallery:
  classes: ["artwork|work|piece ; title ; height width dated amount style material", "painting ; title ; ; artwork", "sculpture|statue ; title ; weight ; artwork", "artist|painter ; person ; born died country", "museum|gallery ; firm ; city visitors founded fee", "exhibition|show ; title ; held visitors"]
  links:
    - "artwork > artist ; creator|artist|made by ; created|works ; was made by|was painted by ; make/made|paint/painted|create/created ; artist|creator ; work ; by ; of|behind"
    - "artwork > museum ; held by|collection|location ; holds|owns ; be in|hang in|belong to ; own|hold|have ; owner|location ; holding ; in|at ; with ; where is {}|where can i see {}"
    - "exhibition >> artwork ; shows|features|exhibit ; shown in ; show/showed|feature/featured ; was shown in ; exhibit ; ; with ; in"
    - "artist >> artist ; student of|trained by ; taught|teacher of ; study/studied under|was taught by ; teach/taught ; teacher ; pupil|student ; ;"
garage:
  classes: ["car|vehicle|model ; goods ; price speed power weight fuel colour kind_of_vehicle released efficiency", "manufacturer|maker|carmaker ; firm ; country founded revenue staff", "dealer|dealership ; firm ; city rating phone", "part|component ; goods ; price weight stock code material", "driver|owner ; person ; age"]
  links:
    - "car > manufacturer ; manufacturer|made by|make ; models|builds ; be made by|be built by ; make|build ; maker|manufacturer ; model ; by|from ; of"
    - "dealer >> car ; sells|offers|stocks ; sold by ; sell|offer|carry ; be sold by|be available from ; ; seller ; with ; from|at ; "
    - "part >> car ; fits|used in|suitable for ; parts|has part ; fit|be used in|work with ; use|take|need ; ; part ; for|of ; with"
    - "driver >> car ; owns|drives ; owner|owned by ; own|drive ; be owned by|belong to ; car ; owner ; with ; of"
property:
  classes: ["flat|apartment|home ; code ; price floor_area rooms furnished address", "building ; place ; height floors built style", "district|neighbourhood ; place ; town_size area risk", "agent|broker ; person ; phone email rating", "tenant ; person ; age salary", "architect ; person ; born country"]
  links:
    - "flat > building ; in building|part of|building ; units|contains ; be in ; contain|have ; building ; unit ; in ; with ; where is {}"
    - "building > district ; district|located in ; buildings ; be in|stand in ; have ; district|location ; building ; in ; with ; where is {}"
    - "flat > agent ; listed by|agent ; listings ; be listed by|be handled by ; list|handle ; agent ; listing ; from ; for"
    - "tenant > flat ; rents|lives in ; rented by|tenants ; rent|live in ; be rented by ; home ; tenant|occupant ; in|of ; of ; where does {} live"
    - "building > architect ; architect|designed by ; designed ; was designed by ; design/designed ; architect|designer ; design ; by ; of"
markets:
  classes: ["company|firm|business ; firm ; revenue staff founded industry country website", "person|executive ; person ; age salary gender", "fund|investor ; firm ; amount risk founded", "exchange ; place ; founded city", "invoice|bill ; code ; amount due paid dated"]
  links:
    - "company > person ; ceo|chief executive|led by ; leads|ceo of ; be led by|be run by ; run|lead|head ; ceo|boss|chief executive ; ; ;"
    - "company >> person ; founder|founded by ; founded ; was founded by|was started by ; found/founded|start/started ; founder ; ; ;"
    - "company > company ; parent company|subsidiary of|owned by ; subsidiary|owns ; be owned by|belong to ; own|control ; parent|owner ; subsidiary ; ;"
    - "fund >> company ; invests in|holding ; investors|backed by ; invest in|back|hold ; be backed by ; holding|investment ; investor|backer ; ;"
    - "company > exchange ; listed on|exchange ; listings ; be listed on|trade on ; list ; exchange ; listing ; on ; of"
    - "invoice > company ; billed to|customer|recipient ; invoices ; was sent to|be addressed to ; receive/received|get/got ; recipient ; invoice ; to|for ; with"
games:
  classes: ["game ; title ; price released rating downloads genre duration", "studio|developer ; firm ; founded country staff", "platform|console ; pet ; released price", "character|hero ; pet ; power speed gender age", "weapon|item ; goods ; power weight material"]
  links:
    - "game > studio ; developer|developed by ; developed|games ; was developed by|was made by ; develop/developed|make/made ; developer ; game ; by|from ; behind|of"
    - "game >> platform ; platform|runs on|available on ; games ; run on|be available on|be on ; run|support ; platform ; game ; on|for ; for"
    - "character >> game ; appears in|present in ; characters|features ; appear in|be in ; feature|have ; game ; character ; in|from|of ; with"
    - "character >> weapon ; wields|uses|carries ; used by ; use|carry|wield ; be used by ; weapon ; user ; with ; of"
    - "character >> character ; enemy|enemy of|fights ; = ; fight|be an enemy of ; ; enemy|foe ; ; ;"
railway:
  classes: ["station|stop ; place ; visitors built elevation code", "line|route ; pet ; length colour built", "train ; code ; speed capacity released fuel active", "operator ; firm ; founded staff website", "bridge ; place ; length height material built"]
  links:
    - "line >> station ; stops at|serves|station ; on line|served by ; stop at|serve|pass through|call at ; be on|be served by ; stop ; line ; through|to ; on|of"
    - "line > station ; terminus|ends at ; terminus of ; end at|terminate at ; be the terminus of ; terminus|last stop ; ; ;"
    - "train > line ; runs on|line ; trains ; run on|serve ; be served by|use ; line ; train ; on ; of"
    - "line > operator ; operator|operated by ; operates ; be operated by|be run by ; operate|run ; operator ; line ; of ; of"
    - "station >> station ; connects to|adjacent station|next to ; = ; connect to|be next to ; ; neighbour|connection ; ; next to ;"
    - "bridge > line ; carries ; crosses ; carry ; cross|go over ; line ; bridge ; on ; over"
politics:
  classes: ["politician|member|representative ; person ; born gender hired salary email", "party ; firm ; founded colour", "constituency|district ; place ; population area", "bill|law ; title ; dated status field", "committee ; topic ; budget founded"]
  links:
    - "politician > party ; party|member of|affiliation ; members ; belong to|be in|be a member of ; include ; party ; member ; from|of|in ; of"
    - "politician > constituency ; represents|constituency ; represented by ; represent|sit for ; be represented by ; constituency|seat ; representative ; for|from ; of"
    - "bill > politician ; sponsor|proposed by ; sponsored ; was proposed by|was sponsored by ; propose/proposed|sponsor/sponsored ; sponsor ; bill ; by|from ; behind"
    - "politician >> bill ; voted for|supports ; supporters ; vote/voted for|support ; be supported by ; ; supporter ; ;"
    - "politician >> committee ; sits on|committee ; members ; sit on|serve on ; include ; committee ; member ; on ; of"
events:
  classes: ["event|conference ; award ; held fee visitors city", "talk|session ; title ; duration field language rating", "speaker ; person ; country email job", "venue|hall ; place ; capacity address", "sponsor ; firm ; industry revenue"]
  links:
    - "talk > event ; part of|event|presented at ; programme|talks ; was given at|be part of ; include ; event ; talk ; at|in ; with"
    - "talk >> speaker ; speaker|given by|presenter ; gives|presents ; was given by ; give/gave|present/presented ; speaker|presenter ; talk ; by ; of"
    - "event > venue ; venue|held at|location ; hosts ; was held at|take/took place at ; host/hosted ; venue|location ; event ; at ; of ; where was {} held|where is {}"
    - "sponsor >> event ; sponsors|supports ; sponsored by ; sponsor|fund|support ; be sponsored by ; ; sponsor ; of|for ;"
energy:
  classes: ["plant|power station|facility ; place ; power efficiency built fuel active", "sensor|device|meter ; code ; temperature reliability dated active", "operator|utility ; firm ; revenue country staff", "grid|network ; pet ; length", "technician|engineer ; person ; phone hired", "fault|incident|alarm ; code ; dated priority duration status"]
  links:
    - "plant > operator ; operated by|owner|operator ; operates|owns ; be operated by|belong to ; operate|own|run ; operator|owner ; plant ; of ; of"
    - "sensor > plant ; installed at|monitors|location ; sensors|monitored by ; be installed at|monitor ; have|be monitored by ; location ; sensor ; at|in ; with ; where is {}"
    - "plant >> grid ; feeds|connected to ; fed by ; feed|supply|be connected to ; be fed by ; grid ; source ; on ; of"
    - "fault > sensor ; raised by|detected by|source ; raised ; was raised by|was detected by ; raise/raised|detect/detected ; source ; fault ; from|on ; with"
    - "technician >> plant ; maintains|services|in charge of ; maintained by ; maintain|service|look after|be in charge of ; be maintained by ; ; technician ; at|for ; of"
myths:
  classes: ["being|figure ; pet ; gender nickname", "god|deity ; pet ; power ; being", "hero ; pet ; age ; being", "monster|creature ; pet ; height risk ; being", "realm|kingdom ; place ; area population", "tale|myth|story ; title ; language pages"]
  links:
    - "being > being ; father|has father ; father of ; was fathered by ; father/fathered|be the father of ; father ; child|offspring ; ;"
    - "god >> realm ; rules|ruler of ; ruled by|ruler ; rule|govern|reign over ; be ruled by ; realm|domain ; ruler ; of ;"
    - "hero >> monster ; killed|defeated|slew ; killed by ; kill/killed|defeat/defeated ; was killed by|was defeated by ; victim ; killer|slayer ; ;"
    - "being >> tale ; appears in|mentioned in ; characters|mentions ; appear in|be mentioned in ; mention|feature ; ; character ; in|from ; about|with"
    - "monster > realm ; lives in|dwells in ; home of ; live in|dwell in ; be home to ; home|lair ; ; in|of|from ; with ; where does {} live"
lab:
  classes: ["compound|substance|chemical ; pet ; weight density temperature risk code colour", "protein|enzyme ; code ; length weight", "gene ; code ; length discovered", "organism|species ; pet ; lifespan", "pathway|process ; topic ;", "sample|specimen ; code ; dated status weight"]
  links:
    - "gene > protein ; encodes|product|codes for ; encoded by ; encode|code for ; be encoded by ; product ; gene ; for ; of"
    - "compound >> protein ; inhibits|target|binds ; inhibited by ; inhibit|bind to|target|block ; be inhibited by ; target ; inhibitor ; against ;"
    - "gene > organism ; found in|organism|taxon ; genes ; be found in|occur in ; have|carry ; organism ; gene ; in|of|from ; with"
    - "protein >> pathway ; involved in|participates in|pathway ; participants ; take part in|be involved in ; involve ; pathway ; participant ; in ; of"
    - "pathway > pathway ; part of|broader|subprocess of ; has part|narrower ; be part of|belong to ; include|contain ; parent ; part|subprocess ; under|within ;"
    - "sample > organism ; taken from|source ; samples ; was taken from|come from ; provide/provided ; source ; sample ; from|of ; of"
travel:
  classes: ["hotel ; firm ; price rating capacity built phone website", "destination|city|resort ; place ; town_size temperature country", "attraction|sight ; title ; fee visitors rating built", "amenity|facility ; topic ;", "guest|traveller ; person ; age country", "trail|hike ; place ; length difficulty duration"]
  links:
    - "hotel > destination ; located in|city|location ; hotels ; be in|be located in ; have ; location|city ; hotel ; in ; with ; where is {}"
    - "attraction > destination ; located in|city ; attractions ; be in ; have|offer ; location ; attraction ; in|of ; with ; where is {}"
    - "hotel >> amenity ; amenity|offers|feature ; offered by ; offer|have|provide ; be offered by ; amenity|facility ; ; with ; at|of"
    - "guest >> hotel ; stayed at|booked ; guests ; stay/stayed at|book/booked ; host/hosted ; hotel ; guest ; at|of ; of ; where did {} stay"
    - "trail > destination ; starts at|near ; trails ; start at|begin in ; have ; start|trailhead ; trail ; near|from ; with"
vineyard:
  classes: ["wine|bottle ; goods ; price rating released colour stock", "winery|producer|estate ; firm ; founded area website", "grape|variety ; pet ; colour", "region|appellation ; place ; climate country elevation", "importer|distributor|wholesaler ; firm ; city phone revenue", "cheese ; pet ; calories price"]
  links:
    - "wine > winery ; producer|made by|maker ; produces|wines ; be made by|come from ; make|produce ; producer|maker ; wine ; from|by ; of"
    - "wine >> grape ; made from|grape|variety ; used in ; be made from|use|contain ; go into|be used in ; grape ; ; from|with ; in"
    - "winery > region ; region|located in ; wineries ; be in|be located in ; have ; region ; winery ; in|from ; with ; where is {}"
    - "wine >> importer ; distributor|supplied by|vendor ; supplies|distributes ; be supplied by|be sold by ; supply|sell|deliver|ship ; distributor|supplier ; ; from ; of|for"
    - "wine >> cheese ; pairs with|goes with ; paired with ; go with|pair with ; go with|suit ; pairing ; match ; for ; for"
works:
  classes: ["hall|bay ; place ; floor_area capacity", "machine ; code ; power built", "press ; code ; ; machine", "hydraulic press ; code ; ; press", "screw press ; code ; ; press", "lathe ; code ; speed ; machine", "fitting|attachment ; code ; weight", "guard ; code ; ; fitting", "light guard ; code ; ; guard", "gauge ; code ; ; fitting", "oil gauge ; code ; ; gauge", "torque gauge ; code ; ; gauge"]
  links:
    - "machine > hall ; located in|hall ; contains ; stand in|be in ; have|contain ; hall ; machine ; in ; with ; where is {}"
    - "machine >> fitting ; has fitting|fitted with|has part ; fitting of|part of ; have|be fitted with ; be fitted to|belong to ; fitting ; machine ; with ; on|of"
    - "machine >> machine ; passes work to|upstream of ; downstream of ; pass work to ; get work from ; ; ; ;"
racks:
  classes: ["rack|cabinet ; code ; height power", "device ; code ; price released", "server ; code ; ; device", "blade server ; code ; ; server", "storage server ; code ; ; server", "switch ; code ; speed ; device", "core switch ; code ; ; switch", "card|module ; code ; weight", "network card ; code ; ; card", "fibre card ; code ; ; network card", "graphics card ; code ; ; card"]
  links:
    - "device > rack ; mounted in|rack ; holds ; be mounted in|be in ; hold|have ; rack ; device ; in ; with ; where is {}"
    - "device >> card ; has card|has component ; installed in ; have|use ; be installed in ; card ; device ; with ; in|of"
    - "device > device ; uplink|depends on ; serves ; depend on|connect to ; serve ; uplink ; dependant ; ;"
garden:
  classes: ["bed|plot ; place ; floor_area", "plant ; pet ; height colour", "tree ; pet ; age ; plant", "fruit tree ; pet ; ; tree", "apple tree ; pet ; ; fruit tree", "conifer ; pet ; ; tree", "herb ; pet ; ; plant", "fixture ; code ; price", "sprinkler ; code ; ; fixture", "drip sprinkler ; code ; ; sprinkler", "lamp ; code ; power ; fixture"]
  links:
    - "plant > bed ; grows in|bed ; has plant ; grow in|be in ; have|contain ; bed ; plant ; in ; with ; where is {}"
    - "bed >> fixture ; has fixture|equipped with ; fixture of ; have|be equipped with ; be in|serve ; fixture ; bed ; with ; in"
    - "bed > bed ; part of|within ; has part ; be part of|lie within ; include ; ; part ; ;"
