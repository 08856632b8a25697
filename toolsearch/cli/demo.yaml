# An online shop's support desk, for `toolsearch serve --demo`.
tools:
  - type: namespace
    name: shipping
    description: Parcels, carriers and deliveries.
    tools:
      - type: function
        name: get_shipping_eta
        description: Get the estimated delivery date of an order's parcel.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: "The order, such as order_42."}
          required: [order_id]
        x-toolsearch: {read_only: true}
      - type: function
        name: list_tracking_events
        description: List the carrier's scans of a shipment, from pickup onwards.
        parameters:
          type: object
          properties:
            tracking_number: {type: string, description: The carrier's tracking number.}
          required: [tracking_number]
        x-toolsearch: {read_only: true}
      - type: function
        name: quote_shipping_rates
        description: Compare carriers' prices for sending a package.
        parameters:
          type: object
          properties:
            postal_code: {type: string, description: Where it goes.}
            weight_kg: {type: number, description: Its weight in kilograms.}
          required: [postal_code, weight_kg]
        x-toolsearch: {read_only: true}
      - type: function
        name: create_return_label
        description: Create a prepaid label for sending goods back.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order that is returned.}
            reason: {type: string, description: Why it comes back.}
          required: [order_id]
      - type: function
        name: change_delivery_address
        description: Redirect an order that has not left the warehouse to another address.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order to redirect.}
            address: {type: string, description: The full new address.}
          required: [order_id, address]
  - type: namespace
    name: orders
    description: Customers' orders.
    tools:
      - type: function
        name: get_order
        description: Get an order with its items, total and status.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order to read.}
          required: [order_id]
        x-toolsearch: {read_only: true}
      - type: function
        name: list_orders
        description: List a customer's orders, newest first.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Whose orders to list.}
            limit: {type: integer, description: The most to return.}
          required: [customer_id]
        x-toolsearch: {read_only: true}
      - type: function
        name: place_order
        description: Place a new order for a product.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Who buys.}
            sku: {type: string, description: The product's code.}
            quantity: {type: integer, description: How many.}
          required: [customer_id, sku, quantity]
      - type: function
        name: cancel_order
        description: Cancel an order that has not shipped.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order to cancel.}
          required: [order_id]
  - type: namespace
    name: billing
    description: Invoices, payments and refunds.
    tools:
      - type: function
        name: list_invoices
        description: List a customer's invoices with what is still owed.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Whose invoices to list.}
          required: [customer_id]
        x-toolsearch: {read_only: true}
      - type: function
        name: void_invoice
        description: Cancel an unpaid invoice.
        parameters:
          type: object
          properties:
            number: {type: string, description: "The invoice number, such as F-19."}
          required: [number]
      - type: function
        name: list_payments
        description: List the payments made for an order.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order that was paid for.}
          required: [order_id]
        x-toolsearch: {read_only: true}
      - type: function
        name: refund_payment
        description: Give money back for a payment, in full or in part.
        parameters:
          type: object
          properties:
            payment_id: {type: string, description: From list_payments.}
            amount: {type: number, description: "Left out, all of it."}
          required: [payment_id]
        x-toolsearch: {requires: [billing.list_payments]}
      - type: function
        name: apply_discount_code
        description: Apply a coupon or discount code to an open order.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The order to discount.}
            code: {type: string, description: The code as the customer typed it.}
          required: [order_id, code]
  - type: namespace
    name: customers
    description: Customer accounts and contact details.
    tools:
      - type: function
        name: find_customer
        description: Find a customer by name, email address or phone number.
        parameters:
          type: object
          properties:
            query: {type: string, description: Any part of those.}
          required: [query]
        x-toolsearch: {read_only: true}
      - type: function
        name: update_contact_details
        description: Change a customer's email address or phone number.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Whose details to change.}
            email: {type: string, description: The new email address.}
            phone: {type: string, description: The new phone number.}
          required: [customer_id]
      - type: function
        name: send_password_reset
        description: Email a link to a customer who cannot sign in, to choose a new password.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Who gets the link.}
          required: [customer_id]
      - type: function
        name: erase_customer
        description: Delete a customer's account and personal data for good.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Whose account to delete.}
          required: [customer_id]
  - type: namespace
    name: inventory
    description: Products and stock.
    tools:
      - type: function
        name: search_products
        description: Search the product range by keywords.
        parameters:
          type: object
          properties:
            query: {type: string, description: Words to look for.}
          required: [query]
        x-toolsearch: {read_only: true}
      - type: function
        name: get_stock_level
        description: Get how many units of a product are available in each warehouse.
        parameters:
          type: object
          properties:
            sku: {type: string, description: The product's code.}
          required: [sku]
        x-toolsearch: {read_only: true}
      - type: function
        name: reorder_stock
        description: Order more units of a product from its supplier.
        parameters:
          type: object
          properties:
            sku: {type: string, description: The product's code.}
            quantity: {type: integer, description: How many.}
          required: [sku, quantity]
  - type: namespace
    name: support
    description: Help desk tickets.
    tools:
      - type: function
        name: open_ticket
        description: Open a support ticket for a customer's problem or complaint.
        parameters:
          type: object
          properties:
            customer_id: {type: string, description: Who has the problem.}
            summary: {type: string, description: The problem in a sentence.}
          required: [customer_id, summary]
      - type: function
        name: escalate_ticket
        description: Hand a ticket over to a human specialist.
        parameters:
          type: object
          properties:
            ticket_id: {type: string, description: The ticket to hand over.}
          required: [ticket_id]
      - type: function
        name: search_help_articles
        description: Search the help centre for policies and how-to guides.
        parameters:
          type: object
          properties:
            query: {type: string, description: The question.}
          required: [query]
        x-toolsearch: {read_only: true}
