# Model-written. The rules for terms were developed on these questions.
database: databases/train/car_retails/db.sqlite
set: [kb.today=2005-06-15]
terms:
  revenue: {also: [sales, turnover], of: 'db:orderdetails', is: quantityOrdered * priceEach}
  profit: {of: 'db:orderdetails', is: quantityOrdered * (priceEach - products.buyPrice)}
  stock value: {also: [inventory value], of: 'db:products', is: quantityInStock * buyPrice}
  markup: {of: 'db:products', is: (MSRP - buyPrice) / buyPrice}
  days to ship: {also: [shipping time], of: 'db:orders', is: julianday(shippedDate) - julianday(orderDate)}
  slow order: {of: 'db:orders', where: julianday(shippedDate) - julianday(orderDate) > 5}
  open order: {also: [unshipped order], of: 'db:orders', where: shippedDate IS NULL}
  key account: {also: [VIP], of: 'db:customers', where: creditLimit >= 100000}
  low on stock: {also: [low stock], of: 'db:products', where: quantityInStock < 1000}
  regular: {form: '(HAVING db:customers (ge (COUNT (JOIN db:orders.customernumber IT)) 5))'}
macros:
  rev: SUM(quantityOrdered * priceEach)
  profit: SUM(quantityOrdered * (priceEach - buyPrice))
  all: orderdetails JOIN orders USING (orderNumber) JOIN products USING (productCode) JOIN customers c USING (customerNumber)
  days: (julianday(shippedDate) - julianday(orderDate))
  regular: customerNumber IN (SELECT customerNumber FROM orders GROUP BY 1 HAVING COUNT(*) >= 5)
questions:
  What is our total revenue?: SELECT {rev} FROM orderdetails
  revenue: SELECT {rev} FROM orderdetails
  What was the revenue in 2004?: SELECT {rev} FROM {all} WHERE orderDate LIKE '2004%'
  How much turnover did we make in March 2004?: SELECT {rev} FROM {all} WHERE orderDate LIKE '2004-03%'
  revenue by product line: SELECT productLine, {rev} FROM {all} GROUP BY 1
  Show the sales per country.: SELECT country, {rev} FROM {all} GROUP BY 1
  What is the revenue for each vendor?: SELECT productVendor, {rev} FROM {all} GROUP BY 1
  Top 5 customers by revenue: SELECT customerName FROM {all} GROUP BY 1 ORDER BY {rev} DESC LIMIT 5
  Which product brought in the most revenue?: SELECT productName FROM {all} GROUP BY 1 ORDER BY {rev} DESC LIMIT 1
  Which country has the highest sales?: SELECT country FROM {all} GROUP BY 1 ORDER BY {rev} DESC LIMIT 1
  Which product line made the least profit?: SELECT productLine FROM {all} GROUP BY 1 ORDER BY {profit} LIMIT 1
  How much revenue came from customers in France?: SELECT {rev} FROM {all} WHERE country = 'France'
  What is the revenue from Motorcycles?: SELECT {rev} FROM {all} WHERE productLine = 'Motorcycles'
  How much profit did we make on Atelier graphique?: SELECT {profit} FROM {all} WHERE customerName = 'Atelier graphique'
  Which customers have a revenue over 200000?: SELECT customerName FROM {all} GROUP BY 1 HAVING {rev} > 200000
  How many orders had more than 60000 in revenue?: SELECT COUNT(*) FROM (SELECT 1 FROM orderdetails GROUP BY orderNumber HAVING {rev} > 60000)
  What is the average revenue per order?: SELECT {rev} / COUNT(DISTINCT orderNumber) FROM orderdetails
  What was the revenue of order number 10100?: SELECT {rev} FROM orderdetails WHERE orderNumber = 10100
  Revenue and profit by product line: SELECT productLine, {rev}, {profit} FROM {all} GROUP BY 1
  Who was our best customer by sales in 2003?: SELECT customerName FROM {all} WHERE orderDate LIKE '2003%' GROUP BY 1 ORDER BY {rev} DESC LIMIT 1
  What was the revenue by product line in 2004?: SELECT productLine, {rev} FROM {all} WHERE orderDate LIKE '2004%' GROUP BY 1
  Which employee generated the most revenue?: SELECT firstName || ' ' || lastName FROM {all} JOIN employees e ON e.employeeNumber = salesRepEmployeeNumber GROUP BY 1 ORDER BY {rev} DESC LIMIT 1
  What is the total stock value?: SELECT SUM(quantityInStock * buyPrice) FROM products
  inventory value by product line: SELECT productLine, SUM(quantityInStock * buyPrice) FROM products GROUP BY 1
  Which product has the highest stock value?: SELECT productName FROM products ORDER BY quantityInStock * buyPrice DESC LIMIT 1
  Which 3 products have the lowest markup?: SELECT productName FROM products ORDER BY (MSRP - buyPrice) / buyPrice LIMIT 3
  What is the average markup of Classic Cars?: SELECT AVG((MSRP - buyPrice) / buyPrice) FROM products WHERE productLine = 'Classic Cars'
  What is the average shipping time?: SELECT AVG({days}) FROM orders
  average days to ship by country: SELECT country, AVG({days}) FROM orders JOIN customers USING (customerNumber) GROUP BY 1
  How many slow orders are there?: SELECT COUNT(*) FROM orders WHERE {days} > 5
  How many orders were slow in 2004?: SELECT COUNT(*) FROM orders WHERE {days} > 5 AND orderDate LIKE '2004%'
  List the open orders.: SELECT orderNumber FROM orders WHERE shippedDate IS NULL
  Which customers have open orders?: SELECT DISTINCT customerName FROM orders JOIN customers USING (customerNumber) WHERE shippedDate IS NULL
  Which customer has the most slow orders?: SELECT customerName FROM orders JOIN customers USING (customerNumber) WHERE {days} > 5 GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
  How many customers have no slow orders?: SELECT COUNT(*) FROM customers WHERE customerNumber NOT IN (SELECT customerNumber FROM orders WHERE {days} > 5)
  What is the revenue from open orders?: SELECT {rev} FROM {all} WHERE shippedDate IS NULL
  Who are our key accounts?: SELECT customerName FROM customers WHERE creditLimit >= 100000
  How many VIPs are in the USA?: SELECT COUNT(*) FROM customers WHERE creditLimit >= 100000 AND country = 'USA'
  number of key accounts by country: SELECT country, COUNT(*) FROM customers WHERE creditLimit >= 100000 GROUP BY 1
  Is Mini Gifts Distributors Ltd. a key account?: SELECT 'true'
  How much revenue do key accounts bring in?: SELECT {rev} FROM {all} WHERE creditLimit >= 100000
  Which products are low on stock?: SELECT productName FROM products WHERE quantityInStock < 1000
  How many products are not low on stock?: SELECT COUNT(*) FROM products WHERE quantityInStock >= 1000
  Which vendors have low stock products?: SELECT DISTINCT productVendor FROM products WHERE quantityInStock < 1000
  How many regulars do we have?: SELECT COUNT(*) FROM customers WHERE {regular}
  Give me the phone numbers of the regular customers.: SELECT phone FROM customers WHERE {regular}
  Which regulars are not key accounts?: SELECT customerName FROM customers WHERE {regular} AND creditLimit < 100000
  revenue by year: SELECT strftime('%Y', orderDate), {rev} FROM {all} GROUP BY 1
  What was the monthly revenue in 2004?: SELECT strftime('%Y-%m', orderDate), {rev} FROM {all} WHERE orderDate LIKE '2004%' GROUP BY 1
  What was the profit last year?: SELECT {profit} FROM {all} WHERE orderDate LIKE '2004%'
  What percentage of orders are slow?: SELECT 100.0 * SUM({days} > 5) / COUNT(*) FROM orders
  What is the net revenue?: null
  How many urgent orders are there?: null
