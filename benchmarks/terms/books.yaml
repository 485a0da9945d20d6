# Written by a model that saw the database, and never kbqa or its answers.
database: databases/train/books/db.sqlite
terms:
  revenue: {also: [sales, turnover], of: 'db:order_line', is: price}
  royalty: {also: [royalties], of: 'db:order_line', is: price * 0.08}
  reading time: {also: [reading hours], of: 'db:book', is: num_pages / 40.0}
  shipping charge: {also: [postage], of: 'db:cust_order', is: shipping_method.cost}
  long book: {also: [doorstopper], of: 'db:book', where: num_pages > 800}
  backlist title: {also: [backlist book], of: 'db:book', where: publication_date < '1990-01-01'}
  rush order: {also: [expedited order], of: 'db:cust_order', where: 'shipping_method_id IN (2, 3)'}
  bargain sale: {also: [bargain line], of: 'db:order_line', where: price < 2}
  foreign-language book: {also: [foreign title], of: 'db:book', where: 'language_id NOT IN (1, 2, 5, 8, 9)'}
relations:
  'db:address_status.address_status': {values: {Active: [current], Inactive: [former, old]}}
questions:
  What is our total revenue?: SELECT SUM(price) FROM order_line
  turnover on orders placed in 2023: SELECT SUM(l.price) FROM order_line l JOIN cust_order o ON o.order_id = l.order_id WHERE strftime('%Y', o.order_date) = '2023'
  Break down revenue by shipping method.: SELECT s.method_name, SUM(l.price) FROM order_line l JOIN cust_order o ON o.order_id = l.order_id JOIN shipping_method s ON s.method_id = o.shipping_method_id GROUP BY s.method_id
  top 5 publishers by sales: SELECT p.publisher_name FROM order_line l JOIN book b ON b.book_id = l.book_id JOIN publisher p ON p.publisher_id = b.publisher_id GROUP BY p.publisher_id ORDER BY SUM(l.price) DESC LIMIT 5
  Which customer has brought in the most revenue?: SELECT c.first_name || ' ' || c.last_name FROM order_line l JOIN cust_order o ON o.order_id = l.order_id JOIN customer c ON c.customer_id = o.customer_id GROUP BY c.customer_id ORDER BY SUM(l.price) DESC LIMIT 1
  How much do we owe in royalties on books by Stephen King?: SELECT SUM(l.price * 0.08) FROM order_line l JOIN book b ON b.book_id = l.book_id JOIN book_author ba ON ba.book_id = b.book_id JOIN author a ON a.author_id = ba.author_id WHERE a.author_name = 'Stephen King'
  How many long books do we carry?: SELECT COUNT(*) FROM book WHERE num_pages > 800
  List the doorstoppers published by Penguin Classics.: SELECT b.title FROM book b JOIN publisher p ON p.publisher_id = b.publisher_id WHERE b.num_pages > 800 AND p.publisher_name = 'Penguin Classics'
  What's the average reading time of books in French?: SELECT AVG(b.num_pages / 40.0) FROM book b JOIN book_language g ON g.language_id = b.language_id WHERE g.language_name = 'French'
  Which book has the longest reading time?: SELECT title FROM book ORDER BY num_pages / 40.0 DESC LIMIT 1
  books with a reading time over 50 hours: SELECT title FROM book WHERE num_pages / 40.0 > 50
  How many rush orders were placed in 2022?: SELECT COUNT(*) FROM cust_order o WHERE o.shipping_method_id IN (2, 3) AND strftime('%Y', o.order_date) = '2022'
  number of expedited orders going to Brazil: SELECT COUNT(*) FROM cust_order o JOIN address d ON d.address_id = o.dest_address_id JOIN country n ON n.country_id = d.country_id WHERE o.shipping_method_id IN (2, 3) AND n.country_name = 'Brazil'
  How many customers have never placed a rush order?: SELECT COUNT(*) FROM customer WHERE customer_id NOT IN (SELECT o.customer_id FROM cust_order o WHERE o.shipping_method_id IN (2, 3))
  How much revenue do backlist titles bring in?: SELECT SUM(l.price) FROM order_line l JOIN book b ON b.book_id = l.book_id WHERE b.publication_date < '1990-01-01'
  Which publisher has the most backlist books?: SELECT p.publisher_name FROM book b JOIN publisher p ON p.publisher_id = b.publisher_id WHERE b.publication_date < '1990-01-01' GROUP BY p.publisher_id ORDER BY COUNT(*) DESC LIMIT 1
  foreign-language books per language: SELECT g.language_name, COUNT(*) FROM book b JOIN book_language g ON g.language_id = b.language_id WHERE b.language_id NOT IN (1, 2, 5, 8, 9) GROUP BY g.language_id
  Which foreign titles are also long books?: SELECT b.title FROM book b WHERE b.language_id NOT IN (1, 2, 5, 8, 9) AND b.num_pages > 800
  total postage by year: SELECT strftime('%Y', o.order_date), SUM(s.cost) FROM cust_order o JOIN shipping_method s ON s.method_id = o.shipping_method_id GROUP BY 1
  What is the average shipping charge on orders sent to China?: SELECT AVG(s.cost) FROM cust_order o JOIN shipping_method s ON s.method_id = o.shipping_method_id JOIN address d ON d.address_id = o.dest_address_id JOIN country n ON n.country_id = d.country_id WHERE n.country_name = 'China'
  How much postage has Ursola Purdy paid altogether?: SELECT SUM(s.cost) FROM cust_order o JOIN shipping_method s ON s.method_id = o.shipping_method_id JOIN customer c ON c.customer_id = o.customer_id WHERE c.first_name = 'Ursola' AND c.last_name = 'Purdy'
  count of bargain sales: SELECT COUNT(*) FROM order_line WHERE price < 2
  How many orders include at least one bargain line?: SELECT COUNT(DISTINCT order_id) FROM order_line WHERE price < 2
  What's our revenue excluding bargain sales?: SELECT SUM(price) FROM order_line WHERE NOT price < 2
  Which publishers have earned more than 1500 in revenue?: SELECT p.publisher_name FROM order_line l JOIN book b ON b.book_id = l.book_id JOIN publisher p ON p.publisher_id = b.publisher_id GROUP BY p.publisher_id HAVING SUM(l.price) > 1500
  Show the three destination countries with the highest turnover.: SELECT n.country_name FROM order_line l JOIN cust_order o ON o.order_id = l.order_id JOIN address d ON d.address_id = o.dest_address_id JOIN country n ON n.country_id = d.country_id GROUP BY n.country_id ORDER BY SUM(l.price) DESC LIMIT 3
  Which authors have written at least 5 long books?: SELECT a.author_name FROM book b JOIN book_author ba ON ba.book_id = b.book_id JOIN author a ON a.author_id = ba.author_id WHERE b.num_pages > 800 GROUP BY a.author_id HAVING COUNT(*) >= 5
  How many customers have a former address on file?: SELECT COUNT(DISTINCT customer_id) FROM customer_address WHERE status_id = 2
  How many customers have a current address in Sweden?: SELECT COUNT(DISTINCT ca.customer_id) FROM customer_address ca JOIN address d ON d.address_id = ca.address_id JOIN country n ON n.country_id = d.country_id WHERE ca.status_id = 1 AND n.country_name = 'Sweden'
  royalties by book language: SELECT g.language_name, SUM(l.price * 0.08) FROM order_line l JOIN book b ON b.book_id = l.book_id JOIN book_language g ON g.language_id = b.language_id GROUP BY g.language_id
  How many backlist titles have never been ordered?: SELECT COUNT(*) FROM book b WHERE b.publication_date < '1990-01-01' AND b.book_id NOT IN (SELECT book_id FROM order_line)
  average page count of backlist titles: SELECT AVG(b.num_pages) FROM book b WHERE b.publication_date < '1990-01-01'
  What revenue did rush orders generate in 2023?: SELECT SUM(l.price) FROM order_line l JOIN cust_order o ON o.order_id = l.order_id WHERE o.shipping_method_id IN (2, 3) AND strftime('%Y', o.order_date) = '2023'
  Give me the emails of customers with more than 10 rush orders.: SELECT c.email FROM cust_order o JOIN customer c ON c.customer_id = o.customer_id WHERE o.shipping_method_id IN (2, 3) GROUP BY c.customer_id HAVING COUNT(*) > 10
  What is the average revenue per order?: SELECT AVG(t) FROM (SELECT SUM(price) AS t FROM order_line GROUP BY order_id)
