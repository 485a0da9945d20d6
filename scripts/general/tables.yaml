# Made-up records of an organisation, to generate an analyst's questions on. Model-written.
# They are written as worlds.yaml is. The first class is the events; `none` gives its rows no name.

timesheets:
  classes: ["time entry|timesheet entry|entry ; none ; happened hours hourly_rate billable", "consultant|worker ; person ; department salary hired email", "project ; pet ; allowance status due", "sponsor ; firm ; industry country"]
  links:
    - "time entry > consultant ; consultant|logged by ; entries ; was logged by ; log/logged ; consultant ; entry ; by|for ; with"
    - "time entry > project ; project ; entries ; was booked to ; have ; project ; entry ; on|for ; with"
    - "project > sponsor ; sponsor|funded by ; projects ; was funded by ; fund/funded ; sponsor ; project ; for ; of"
    - "consultant > consultant ; manager|reports to ; reports ; report to|work under ; manage ; manager|boss ; direct report ; under ;"
helpdesk:
  classes: ["ticket|case ; none ; opened closed deadline priority channel minutes satisfaction status", "agent ; person ; shift hired email", "account ; firm ; tier area_name joined", "queue ; topic ; department"]
  links:
    - "ticket > agent ; agent|assigned to|owner ; tickets ; was handled by|be assigned to ; handle/handled ; agent ; ticket ; by|for ; with"
    - "ticket > account ; account|raised by ; tickets ; was raised by ; raise/raised|open/opened ; account ; ticket ; from|for ; with"
    - "agent > queue ; queue ; agents ; work in ; have ; queue ; agent ; in ; of"
charity:
  classes: ["gift|contribution ; none ; happened money method channel anonymous", "supporter|giver ; person ; city country joined email born", "appeal|campaign ; title ; allowance status"]
  links:
    - "gift > supporter ; supporter|given by ; gifts ; was made by ; make/made|give/gave ; supporter ; gift ; from|by ; with"
    - "gift > appeal ; appeal|campaign ; gifts ; go/went to ; receive/received ; appeal ; gift ; to|for ; with"
lodging:
  classes: ["booking|reservation|stay ; none ; happened nights nightly_rate guests channel cancelled", "guest ; person ; country tier email phone", "room ; code ; floor_area capacity", "hotel ; firm ; city rating area_name"]
  links:
    - "booking > guest ; guest|booked by ; bookings ; was made by ; make/made ; guest ; booking ; by|from ; with"
    - "booking > room ; room ; bookings ; be for ; have ; room ; booking ; for|of ; with"
    - "room > hotel ; hotel ; rooms ; be in ; have ; hotel ; room ; in|at ; of"
fitness:
  classes: ["visit|check-in ; none ; happened minutes shift", "member ; person ; tier joined age gender active email", "club|branch ; place ; area_name capacity", "coach|trainer ; person ; salary hired"]
  links:
    - "visit > member ; member ; visits ; was made by ; make/made ; member ; visit ; by ; with"
    - "visit > club ; club|location ; visits ; take/took place at ; have/had ; club ; visit ; at|to ; with"
    - "member > coach ; coach ; trainees ; train with ; train ; coach ; trainee ; with ; of"
fines:
  classes: ["fine|penalty notice ; none ; happened deadline settled money surcharge outcome", "warden|officer ; person ; shift hired", "street ; place ; area_name length"]
  links:
    - "fine > warden ; warden|issued by ; fines ; was issued by ; issue/issued ; warden ; fine ; by|from ; with"
    - "fine > street ; street|location ; fines ; was issued in ; have/had ; street ; fine ; in|on ; with"
utility:
  classes: ["bill|invoice ; none ; happened deadline settled volume money surcharge method", "household ; person ; city tier joined rooms phone", "tariff ; topic ; fee active"]
  links:
    - "bill > household ; household|billed to ; bills ; was sent to ; receive/received ; household ; bill ; for|to ; with"
    - "household > tariff ; tariff ; households ; be on ; have ; tariff ; household ; on ; of"
lending:
  classes: ["loan|checkout ; none ; happened deadline returned renewed surcharge", "borrower|reader ; person ; city joined born email", "tool ; goods ; price weight colour", "depot ; place ; area_name"]
  links:
    - "loan > borrower ; borrower ; loans ; was taken out by ; take/took out ; borrower ; loan ; by|to ; with"
    - "loan > tool ; tool|item ; loans ; be for ; have ; tool ; loan ; of|for ; with"
    - "tool > depot ; depot ; tools ; be kept at ; keep ; depot ; tool ; at|from ; of"
farm:
  classes: ["harvest ; none ; happened volume cost takings mark", "field|plot ; place ; area area_name", "crop ; topic ; price", "grower|farmer ; person ; phone city"]
  links:
    - "harvest > field ; field ; harvests ; come/came from ; have/had ; field ; harvest ; from|in ; with"
    - "harvest > crop ; crop ; harvests ; be of ; have ; crop ; harvest ; of|for ; with"
    - "field > grower ; grower|tenant ; fields ; be farmed by ; farm ; grower ; field ; of ; of"
factory:
  classes: ["batch|run ; none ; opened closed reach clicks cost shift outcome", "machine ; goods ; built power active", "operator ; person ; hired salary department", "plant|site ; place ; country staff"]
  links:
    - "batch > machine ; machine ; batches ; was made on ; produce/produced ; machine ; batch ; on|from ; with"
    - "batch > operator ; operator ; batches ; was run by ; run/ran ; operator ; batch ; by ; with"
    - "machine > plant ; plant ; machines ; stand in ; have ; plant ; machine ; at|in ; of"
    - "operator > operator ; supervisor ; crew ; report to ; supervise ; supervisor ; subordinate ; under ;"
adverts:
  classes: ["advert|placement ; none ; happened reach clicks cost takings channel", "campaign ; title ; allowance status country", "planner ; person ; department email"]
  links:
    - "advert > campaign ; campaign ; adverts ; belong to ; have ; campaign ; advert ; in|for ; with"
    - "campaign > planner ; planner|owner ; campaigns ; be run by ; run ; planner ; campaign ; by|of ; of"
exams:
  classes: ["attempt|sitting ; none ; happened mark minutes outcome", "candidate ; person ; born gender city email", "exam|paper ; topic ; fee difficulty", "centre ; place ; area_name capacity"]
  links:
    - "attempt > candidate ; candidate ; attempts ; was made by ; make/made ; candidate ; attempt ; by ; with"
    - "attempt > exam ; exam ; attempts ; be at ; have ; exam ; attempt ; at|for ; with"
    - "attempt > centre ; centre|venue ; attempts ; take/took place in ; host/hosted ; centre ; attempt ; in|at ; with"
leave:
  classes: ["absence|leave request ; none ; opened closed days_off approved", "employee|person ; person ; department job salary hired born gender remote city email", "office ; place ; country capacity"]
  links:
    - "absence > employee ; employee ; absences ; was taken by ; take/took ; employee ; absence ; by|for ; with"
    - "employee > office ; office ; staff ; work in ; have ; office ; employee ; in|at ; of"
    - "employee > employee ; manager|line manager ; reports ; report to ; manage ; manager ; direct report ; under ;"
cafe:
  classes: ["receipt line|sold item ; none ; quantity unit_price discount", "receipt|sale ; none ; happened method surcharge", "drink|menu item ; goods ; kind_of_dish calories vegan", "barista ; person ; hired shift", "outlet ; place ; area_name"]
  links:
    - "receipt line > receipt ; receipt ; lines ; be on ; have ; receipt ; line ; on ; with"
    - "receipt line > drink ; drink|item ; lines ; be for ; appear on ; drink ; line ; for|of ; with"
    - "receipt > barista ; barista|served by ; receipts ; was served by ; serve/served|handle/handled ; barista ; receipt ; by ; with"
    - "receipt > outlet ; outlet ; receipts ; was made at ; have/had ; outlet ; receipt ; at|in ; with"
tickets:
  classes: ["sale|transaction ; none ; happened quantity unit_price channel method", "show|performance ; title ; genre duration", "patron ; person ; city tier email joined", "theatre ; place ; capacity area_name"]
  links:
    - "sale > show ; show ; sales ; be for ; have ; show ; sale ; for|of ; with"
    - "sale > patron ; patron|buyer ; purchases ; was made by ; make/made ; patron|buyer ; purchase ; by|to ; with"
    - "show > theatre ; theatre|venue ; shows ; run at ; stage ; theatre ; show ; at ; of"
purchasing:
  classes: ["requisition line|line ; none ; quantity unit_price", "requisition|purchase ; none ; happened deadline arrived surcharge status department", "part|component ; goods ; material stock minimum price deprecated", "vendor ; firm ; country city phone", "buyer ; person ; hired email"]
  links:
    - "requisition line > requisition ; requisition ; lines ; be on ; have ; requisition ; line ; on ; with"
    - "requisition line > part ; part ; lines ; be for ; appear on ; part ; line ; for|of ; with"
    - "part > vendor ; vendor ; parts ; be supplied by ; supply|provide ; vendor ; part ; from|by ; of"
    - "requisition > buyer ; buyer|requested by ; requisitions ; was placed by ; place/placed ; buyer ; requisition ; by|from ; with"
repairs:
  classes: ["job|work order|repair ; none ; opened deadline closed hours hourly_rate cost allowance priority", "fitter|technician ; person ; hired rating phone", "building ; place ; floors built city", "landlord ; firm ; email country"]
  links:
    - "job > fitter ; fitter|assigned to ; jobs ; was done by ; do/did|complete/completed ; fitter ; job ; by|for ; with"
    - "job > building ; building|site ; jobs ; be at ; have/had ; building ; job ; at|in ; with"
    - "building > landlord ; landlord|owner ; buildings ; be owned by ; own ; landlord ; building ; of ; of"
subscriptions:
  classes: ["payment|charge ; none ; happened money method outcome", "subscriber|user ; person ; country joined channel active email age", "package|plan ; topic ; price", "add-on|extra ; topic ; fee"]
  links:
    - "payment > subscriber ; subscriber|payer ; payments ; was made by ; make/made ; subscriber ; payment ; by|from ; with"
    - "subscriber > package ; package ; subscribers ; be on ; have ; package ; subscriber ; on ; of"
    - "subscriber >> add-on ; add-on ; users ; use ; be used by ; add-on ; user ; with ; of"
expenses:
  classes: ["expense|spend item ; none ; happened settled cost surcharge expense_type approved method", "claimant ; person ; department job city", "merchant ; firm ; country industry"]
  links:
    - "expense > claimant ; claimant|submitted by ; expenses ; was submitted by ; submit/submitted|file/filed ; claimant ; expense ; by|for ; with"
    - "expense > merchant ; merchant|payee ; expenses ; was paid to ; receive/received ; merchant ; expense ; at|from ; with"
deals:
  classes: ["deal|opportunity ; none ; opened closed takings cost discount outcome channel", "rep|seller ; person ; area_name allowance hired email", "prospect|company ; firm ; industry country staff", "offering|service ; goods ; price tier"]
  links:
    - "deal > rep ; rep|owner ; deals ; be owned by|was won by ; own|win/won ; rep|owner ; deal ; by|for ; with"
    - "deal > prospect ; prospect|company ; deals ; be with ; have ; prospect ; deal ; with|for ; with"
    - "deal > offering ; offering ; deals ; be for ; have ; offering ; deal ; for ; with"
