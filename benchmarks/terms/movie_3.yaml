# Model-written. The rules for terms were developed on these questions.
database: databases/train/movie_3/db.sqlite
terms:
  takings: {also: [income], of: 'db:payment', is: amount}
  daily rate: {also: [price per day], of: 'db:film', is: rental_rate / rental_duration}
  days out: {of: 'db:rental', is: julianday(date(return_date)) - julianday(date(rental_date))}
  outstanding rental: {also: [unreturned], of: 'db:rental', where: return_date IS NULL}
  family film: {also: [family friendly], of: 'db:film', where: "rating IN ('G', 'PG')"}
  epic: {of: 'db:film', where: length > 180}
  big spender: {form: '(HAVING db:customer (gt (SUM (JOIN db:payment.customer_id IT) db:payment.amount) 180))'}
  prolific actor: {form: '(HAVING db:actor (ge (COUNT (JOIN db:film_actor.actor_id IT)) 38))'}
relations:
  'db:customer.active': {values: {'0': [lapsed, dormant]}}
  'db:film.rating': {values: {NC-17: [adults only], R: restricted}}
macros:
  paid: payment p JOIN rental r USING (rental_id) JOIN inventory i USING (inventory_id) JOIN film f USING (film_id)
  filed: film JOIN film_category USING (film_id) JOIN category USING (category_id)
  name: first_name || ' ' || last_name
  family: rating IN ('G', 'PG')
  big: customer_id IN (SELECT customer_id FROM payment GROUP BY 1 HAVING SUM(amount) > 180)
  days: (julianday(date(return_date)) - julianday(date(rental_date)))
questions:
  What are the total takings?: SELECT SUM(amount) FROM payment
  How much income did we have in July 2005?: SELECT SUM(amount) FROM payment WHERE payment_date LIKE '2005-07%'
  takings by staff member: SELECT {name}, SUM(amount) FROM payment JOIN staff USING (staff_id) GROUP BY 1
  Which customer gave us the highest income?: SELECT {name} FROM payment JOIN customer USING (customer_id) GROUP BY customer_id ORDER BY SUM(amount) DESC LIMIT 1
  What are the takings of ACADEMY DINOSAUR?: SELECT SUM(amount) FROM {paid} WHERE title = 'ACADEMY DINOSAUR'
  List the 3 films with the highest takings.: SELECT title FROM {paid} GROUP BY 1 ORDER BY SUM(amount) DESC LIMIT 3
  income per rating: SELECT rating, SUM(amount) FROM {paid} GROUP BY 1
  What is the income from family films?: SELECT SUM(amount) FROM {paid} WHERE {family}
  What are the average takings per customer?: SELECT SUM(amount) / COUNT(DISTINCT customer_id) FROM payment
  What is the daily rate of ACE GOLDFINGER?: SELECT rental_rate / rental_duration FROM film WHERE title = 'ACE GOLDFINGER'
  How many films have a price per day above 1.5?: SELECT COUNT(*) FROM film WHERE rental_rate / rental_duration > 1.5
  average daily rate by rating: SELECT rating, AVG(rental_rate / rental_duration) FROM film GROUP BY 1
  What is the average days out?: SELECT AVG({days}) FROM rental
  How many outstanding rentals are there?: SELECT COUNT(*) FROM rental WHERE return_date IS NULL
  How many rentals are still outstanding?: SELECT COUNT(*) FROM rental WHERE return_date IS NULL
  How many customers have unreturned rentals?: SELECT COUNT(DISTINCT customer_id) FROM rental WHERE return_date IS NULL
  How many family films do we have?: SELECT COUNT(*) FROM film WHERE {family}
  How many family friendly films are in the Comedy category?: SELECT COUNT(*) FROM {filed} WHERE {family} AND name = 'Comedy'
  Count the family films in each category.: SELECT name, COUNT(*) FROM {filed} WHERE {family} GROUP BY 1
  What is the average length of family films?: SELECT AVG(length) FROM film WHERE {family}
  Which epics are family films?: SELECT title FROM film WHERE {family} AND length > 180
  List all epic films rated R.: SELECT title FROM film WHERE rating = 'R' AND length > 180
  Which category has the most family films?: SELECT name FROM {filed} WHERE {family} GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
  Who are the big spenders?: SELECT {name} FROM customer WHERE {big}
  What are the emails of our big spenders?: SELECT email FROM customer WHERE {big}
  How many rentals did big spenders make?: SELECT COUNT(*) FROM rental WHERE {big}
  Name the prolific actors.: SELECT {name} FROM actor JOIN film_actor USING (actor_id) GROUP BY actor_id HAVING COUNT(*) >= 38
  How many lapsed customers are there?: SELECT COUNT(*) FROM customer WHERE active = 0
  Which customers are dormant?: SELECT {name} FROM customer WHERE active = 0
  What were the takings from lapsed customers?: SELECT SUM(amount) FROM payment JOIN customer USING (customer_id) WHERE active = 0
  How many films are adults only?: SELECT COUNT(*) FROM film WHERE rating = 'NC-17'
  What is the average rental rate of restricted films?: SELECT AVG(rental_rate) FROM film WHERE rating = 'R'
  How many films are not restricted?: SELECT COUNT(*) FROM film WHERE rating != 'R'
  How many classic family films are there?: null
