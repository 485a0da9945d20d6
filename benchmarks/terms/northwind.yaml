# Written by a model that saw the database, and never kbqa or its answers.
database: databases/everyday/northwind/db.sqlite
terms:
  net sales: {also: [revenue, turnover], of: 'db:order_details', is: UnitPrice * Quantity * (1 - Discount)}
  discount amount: {also: [markdown], of: 'db:order_details', is: UnitPrice * Quantity * Discount}
  stock value: {also: [inventory value], of: 'db:products', is: UnitPrice * UnitsInStock}
  days to ship: {also: [lead time], of: 'db:orders', is: julianday(ShippedDate) - julianday(OrderDate)}
  late order: {also: [late shipment], of: 'db:orders', where: ShippedDate > RequiredDate}
  open order: {also: [unshipped order], of: 'db:orders', where: ShippedDate IS NULL}
  low-stock product: {of: 'db:products', where: UnitsInStock < ReorderLevel}
  premium product: {also: [luxury item], of: 'db:products', where: UnitPrice >= 50}
  Nordic customer: {of: 'db:customers', where: 'Country IN (''Sweden'', ''Norway'', ''Denmark'', ''Finland'')'}
relations:
  'db:products.discontinued': {values: {'1': [discontinued, retired], '0': [active]}}
questions:
  What were our net sales on orders placed in 1997?: SELECT SUM(d.UnitPrice * d.Quantity * (1 - d.Discount)) FROM "Order Details" d JOIN Orders o ON o.OrderID = d.OrderID WHERE strftime('%Y', o.OrderDate) = '1997'
  revenue by category: SELECT k.CategoryName, SUM(d.UnitPrice * d.Quantity * (1 - d.Discount)) FROM "Order Details" d JOIN Products p ON p.ProductID = d.ProductID JOIN Categories k ON k.CategoryID = p.CategoryID GROUP BY k.CategoryID
  Who are our top 5 customers by turnover?: SELECT c.CompanyName FROM "Order Details" d JOIN Orders o ON o.OrderID = d.OrderID JOIN Customers c ON c.CustomerID = o.CustomerID GROUP BY c.CustomerID ORDER BY SUM(d.UnitPrice * d.Quantity * (1 - d.Discount)) DESC LIMIT 5
  How many late orders have we had?: SELECT COUNT(*) FROM Orders o WHERE o.ShippedDate > o.RequiredDate
  Which employee handled the most late shipments?: SELECT e.FirstName || ' ' || e.LastName FROM Orders o JOIN Employees e ON e.EmployeeID = o.EmployeeID WHERE o.ShippedDate > o.RequiredDate GROUP BY e.EmployeeID ORDER BY COUNT(*) DESC LIMIT 1
  List the low-stock products.: SELECT ProductName FROM Products WHERE UnitsInStock < ReorderLevel
  total inventory value of Seafood: SELECT SUM(p.UnitPrice * p.UnitsInStock) FROM Products p JOIN Categories k ON k.CategoryID = p.CategoryID WHERE k.CategoryName = 'Seafood'
  What's the average lead time for each shipper?: SELECT h.CompanyName, AVG(julianday(o.ShippedDate) - julianday(o.OrderDate)) FROM Orders o JOIN Shippers h ON h.ShipperID = o.ShipVia GROUP BY h.ShipperID
  Which customers have unshipped orders?: SELECT DISTINCT c.CompanyName FROM Orders o JOIN Customers c ON c.CustomerID = o.CustomerID WHERE o.ShippedDate IS NULL
  How much revenue came from Nordic customers?: SELECT SUM(d.UnitPrice * d.Quantity * (1 - d.Discount)) FROM "Order Details" d JOIN Orders o ON o.OrderID = d.OrderID JOIN Customers c ON c.CustomerID = o.CustomerID WHERE c.Country IN ('Sweden', 'Norway', 'Denmark', 'Finland')
  premium products that are still active: SELECT ProductName FROM Products WHERE UnitPrice >= 50 AND Discontinued = '0'
  Which products brought in more than 40000 in net sales?: SELECT p.ProductName FROM "Order Details" d JOIN Products p ON p.ProductID = d.ProductID GROUP BY p.ProductID HAVING SUM(d.UnitPrice * d.Quantity * (1 - d.Discount)) > 40000
  What is the total discount amount on orders taken by Nancy Davolio?: SELECT SUM(d.UnitPrice * d.Quantity * d.Discount) FROM "Order Details" d JOIN Orders o ON o.OrderID = d.OrderID JOIN Employees e ON e.EmployeeID = o.EmployeeID WHERE e.FirstName = 'Nancy' AND e.LastName = 'Davolio'
  How many customers have never had a late order?: SELECT COUNT(*) FROM Customers WHERE CustomerID NOT IN (SELECT o.CustomerID FROM Orders o WHERE o.ShippedDate > o.RequiredDate)
  How much stock value is tied up in retired products?: SELECT SUM(UnitPrice * UnitsInStock) FROM Products WHERE Discontinued = '1'
  number of open orders per ship country: SELECT ShipCountry, COUNT(*) FROM Orders WHERE ShippedDate IS NULL GROUP BY ShipCountry
  Which suppliers do we get luxury items from?: SELECT DISTINCT s.CompanyName FROM Products p JOIN Suppliers s ON s.SupplierID = p.SupplierID WHERE p.UnitPrice >= 50
  How many orders took more than 30 days to ship?: SELECT COUNT(*) FROM Orders o WHERE julianday(o.ShippedDate) - julianday(o.OrderDate) > 30
  average freight on late orders shipped to Germany: SELECT AVG(o.Freight) FROM Orders o WHERE o.ShippedDate > o.RequiredDate AND o.ShipCountry = 'Germany'
  Which Nordic customer has placed the most orders?: SELECT c.CompanyName FROM Orders o JOIN Customers c ON c.CustomerID = o.CustomerID WHERE c.Country IN ('Sweden', 'Norway', 'Denmark', 'Finland') GROUP BY c.CustomerID ORDER BY COUNT(*) DESC LIMIT 1
